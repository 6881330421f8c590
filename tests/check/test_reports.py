"""What users see of the checker: its reports, its options, and projects of several files."""

import json
import os
import pty
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from verdicts import FOUND_A_BUG, bugs_in, check

HEDDLE = Path(sys.argv.pop(1))
COMPILER = HEDDLE.with_name("heddle-cc")
HAZARDS = Path(__file__).parent.parent / "hazards"
WARP_RACE = HAZARDS / "shared_warp_exchange.cu"
FOLDER = tempfile.TemporaryDirectory()


class Reports(unittest.TestCase):
    def test_repeats_fold_and_lockstep_is_explained(self):
        run, findings = check(HEDDLE, WARP_RACE)
        race = bugs_in(findings)[0]
        self.assertGreater(race["count"], 1)
        for words in ("// <-- here", "bytes of shared memory", "old GPUs", "__syncwarp()"):
            self.assertIn(words, run.stderr)
        self.assertNotIn("\033", run.stderr)

    def test_a_stream_race_names_its_cure(self):
        source = HAZARDS / "stream_missing_wait.cu"
        [race] = bugs_in(check(HEDDLE, source)[1])
        launch = source.read_text().splitlines()[min(at["line"] for at in race["launches"]) - 1]
        self.assertIn("produce<<<", launch)
        self.assertIn("Make stream 2 wait for an event recorded in stream 1", race["cure"])

    def test_colour_on_a_terminal(self):
        reader, writer = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
        with subprocess.Popen([HEDDLE, "check", WARP_RACE], stderr=writer, env=environment):
            os.close(writer)
            self.assertIn(b"\033[", os.read(reader, 4096))
        os.close(reader)

    def test_suppressions(self):
        rules = Path(FOLDER.name, "known")
        [kernel] = check(HEDDLE, WARP_RACE)[1][0]["kernels"]
        for text, is_found in [
            (f"\ufeff# on purpose\r\nshared-race: {kernel}\r\n", False),
            ("*-race:shared_warp_exchange.cu:*", False),
            (f"global-race:{kernel}\nshared-race:other.cu", True),
        ]:
            rules.write_text(text)
            run, _ = check(HEDDLE, "--suppress", rules, WARP_RACE)
            self.assertEqual(run.returncode, FOUND_A_BUG if is_found else 0, text)
        rules.write_text("\nrace in my kernel\n")
        self.assertIn("known:2", check(HEDDLE, "--suppress", rules, WARP_RACE)[0].stderr)


KERNEL = b"\xef\xbb\xbf__global__ void scale(int *x) {\r\n"
KERNEL += b"    x[threadIdx.x] *= 2; // \xd6\xd0\xce\xc4\r\n}\r\n"
KERNEL += b"void launch(int *x) { scale<<<1, 32>>>(x); }\r\n"
MAIN = """#include <cuda_runtime.h>
#include <cstdlib>
#include <thread>
void launch(int *);
int main() {
    int *x;
    cudaMallocManaged(&x, 128);
    cudaMemset(x, 0, 128);
    launch(x);
    std::thread([x] { x[3] = 1; }).join();
    cudaDeviceSynchronize();
    abort();
}
"""


class Projects(unittest.TestCase):
    def test_several_files_in_an_odd_folder_that_crash(self):
        folder = Path(FOLDER.name, "my 项目")
        folder.mkdir()
        (folder / "kernel.cu").write_bytes(KERNEL)
        (folder / "main.cpp").write_text(MAIN)
        for words in (["-c", "kernel.cu"], ["-c", "main.cpp"], ["kernel.o", "main.o"]):
            subprocess.run([COMPILER, "--check", *words], cwd=folder, check=True)
        report = folder / "out.json"
        environment = os.environ | {"HEDDLE_CHECK_JSON": str(report)}
        run = subprocess.run([folder / "a.out"], env=environment, capture_output=True, check=False)
        self.assertEqual(run.returncode, FOUND_A_BUG)
        self.assertIn("x[threadIdx.x] *= 2;", run.stderr.decode())
        [race] = json.loads(report.read_text())["findings"]
        places = {(Path(at["file"]).name, at["line"]) for at in race["locations"]}
        self.assertEqual(
            (race["kind"], places), ("host-race", {("kernel.cu", 2), ("main.cpp", 10)})
        )

    def test_kernels_that_cannot_be_loaded_are_no_success(self):
        source, program = Path(FOLDER.name, "lost.cu"), Path(FOLDER.name, "lost")
        source.write_text("__global__ void idle() {} int main() { idle<<<1, 1>>>(); }")
        subprocess.run([COMPILER, "--check", source, "-o", program], check=True)
        self.assertEqual(check(HEDDLE, program)[0].returncode, 0)
        program.write_bytes(program.read_bytes().replace(b"\tret;", b"\trot;"))
        run, _ = check(HEDDLE, program)
        self.assertEqual(run.returncode, 1)
        self.assertIn("some kernels could not run", run.stderr)


if __name__ == "__main__":
    unittest.main()

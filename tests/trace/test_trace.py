"""Runs `heddle trace`, and checks what it writes. Usage: test_trace.py HEDDLE [TEST...]"""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
SCENES = HERE / "scenes.cu"
PIPELINE = HERE.parent.parent / "examples" / "pipeline.cu"
HEDDLE = sys.argv.pop(1)
ODD_NAME = '</script><img src=x onerror=alert(1)> "quoted" 中文 \ufffd\ufffd'


def line_with(text, source=SCENES):
    number = next(i for i, line in enumerate(source.read_text().splitlines(), 1) if text in line)
    return f"{source.name}:{number}"


class Traced(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="trace 追踪 "))
        self.addCleanup(shutil.rmtree, self.folder)

    def run_traced(self, name, program, *arguments, status=0):
        output = self.folder / name
        command = [HEDDLE, "trace", "-o", output, program, "--", *arguments]
        self.result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(self.result.returncode, status, self.result.stderr)
        return output


class Json(Traced):
    def trace(self, *arguments, program=SCENES, status=0):
        data = json.loads(self.run_traced("t.json", program, *arguments, status=status).read_text())
        self.events = data["traceEvents"]
        self.summary = data["otherData"]["summary"]
        self.losses = data["otherData"]["losses"]

    def named(self, name):
        return [event for event in self.events if event["name"] == name]

    def track_of(self, event):
        return next(
            e["args"]["name"] for e in self.named("thread_name") if e["tid"] == event["tid"]
        )

    def assert_only_loss(self, cause, line):
        self.assertEqual([loss["cause"] for loss in self.losses], [cause])
        self.assertIn(line, self.losses[0]["text"])
        self.assertIn(line, self.result.stderr)

    def test_details(self):
        self.trace("details")
        (kernel,) = self.named("scene::fill<int>")
        (copy,) = self.named("copy device to host")
        (memset,) = self.named("memset")
        self.assertEqual(kernel["ph"], "X")
        self.assertEqual(kernel["args"]["grid"], "2 x 3 x 1")
        self.assertEqual(kernel["args"]["block"], "32 x 1 x 1")
        self.assertEqual(kernel["args"]["dynamic shared bytes"], 64)
        self.assertEqual(kernel["args"]["source"], line_with("// the launch"))
        self.assertEqual(copy["args"]["source"], line_with("// the copy"))
        self.assertEqual(copy["args"]["host memory"], "pinned")
        self.assertAlmostEqual(copy["args"]["GB/s"] * copy["dur"] * 1000 / 4096, 1, delta=0.01)
        self.assertEqual(
            [self.track_of(e) for e in (kernel, copy, memset)],
            ["Stream 1", "Stream 2", "Stream 3 (per thread)"],
        )
        self.assertEqual(self.track_of(self.named("queue fill")[0]), "Thread 2")

        tail, head = self.named("event wait")
        self.assertEqual((tail["tid"], head["tid"]), (kernel["tid"], copy["tid"]))
        self.assertLessEqual(tail["ts"], head["ts"])

        (outer,), (inner,) = self.named(ODD_NAME), self.named("inner")
        self.assertLess(outer["ts"], inner["ts"])
        self.assertLess(inner["ts"] + inner["dur"], outer["ts"] + outer["dur"])

    def test_overlap(self):
        self.trace("overlap")
        (gate,), (pause,) = self.named("gate"), self.named("host function")
        self.assertLess(gate["ts"], pause["ts"] + pause["dur"])
        self.assertGreater(gate["ts"] + gate["dur"], pause["ts"] + pause["dur"])
        self.assertGreaterEqual(pause["dur"], 1000)
        self.assertNotIn(" 0%", self.summary)
        self.assertEqual(self.losses, [])

    def test_default_stream(self):
        self.trace("default_stream")
        self.assert_only_loss("default stream", line_with("// in the default stream"))

    def test_synchronising_call(self):
        self.trace("synchronising")
        self.assert_only_loss("synchronising call", line_with("// between the streams"))

    def test_pipeline(self):
        self.trace(program=PIPELINE)
        self.assertEqual(self.result.stdout, "16777216 square roots, 0 wrong\n")
        self.assertIn("8 kernels and 16 copies in 4 streams", self.summary)
        self.assertEqual(self.losses, [])

    def test_pageable_pipeline(self):
        self.trace("pageable", program=PIPELINE)
        self.assertIn(" 0%", self.summary)
        self.assertEqual({loss["cause"] for loss in self.losses}, {"pageable copy"})
        self.assertIn(line_with("cudaMemcpyDeviceToHost", PIPELINE), self.result.stderr)

    def test_capture_and_reset(self):
        self.trace("graph")
        work = [event for event in self.events if event.get("cat") in ("graph", "kernel")]
        self.assertEqual([event["name"] for event in work], ["graph", "scene::fill<int>"])
        self.assertFalse(any("unfinished" in event["args"] for event in work))

    def test_an_executable_that_is_replaced_while_it_runs(self):
        program = self.folder / "program"
        subprocess.run([f"{HEDDLE}-cc", "-g", SCENES, "-o", program], check=True)
        self.trace("replaced", program=program)
        self.assertEqual(
            self.named("scene::fill<int>")[0]["args"]["source"], line_with("// after it")
        )

    def test_killed(self):
        self.trace("killed", status=137)
        self.assertNotIn("unfinished", self.named("scene::fill<int>")[0]["args"])
        self.assertTrue(self.named("gate")[0]["args"]["unfinished"])

    def test_unwritable_output(self):
        self.run_traced("absent/t.json", SCENES, "details", status=2)
        self.assertIn("cannot write", self.result.stderr)


class Page(Traced):
    """Loads the page with a script appended, which acts as a user and reports what it sees."""

    def browse(self, scene):
        page = self.run_traced("t.html", SCENES, scene)
        self.assertNotRegex(page.read_text(), r"https?:")
        with page.open("a") as file:
            file.write(f"<script>{(HERE / 'user.js').read_text()}</script>")
        command = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--window-size=1200,700",
            f"--user-data-dir={self.folder / 'profile'}",
            "--dump-dom",
            page.as_uri(),
        ]
        dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return json.loads(html.unescape(re.search(r"<output>(.*)</output>", dom)[1]))

    def test_details(self):
        seen = self.browse("details")
        self.assertIn(line_with("// the launch"), seen["kernelDetails"])
        self.assertIn("2 x 3 x 1", seen["kernelDetails"])
        self.assertIn(ODD_NAME, seen["rangeDetails"])
        self.assertEqual(seen["images"], 0)
        self.assertEqual(seen["arrows"], 1)
        self.assertTrue(seen["kernelIsPainted"] and seen["zooms"] and seen["pans"])

    def test_many_operations(self):
        seen = self.browse("many")
        self.assertIn("100000 kernels", seen["summary"])
        self.assertLess(seen["shapesInFrame"], 5000)
        self.assertTrue(seen["kernelIsPainted"])


if __name__ == "__main__":
    unittest.main()

"""Each stated limit is refused by name in a process whose memory and processor time are capped."""

import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMPILER = Path(sys.argv.pop(1)).with_name("heddle-cc")
FOLDER = tempfile.TemporaryDirectory()
PROGRAM = Path(FOLDER.name, "limits")
HEADER = ".version 8.0\n.target sm_75\n.address_size 64\n"
CAPS = {"ulimit -v": resource.RLIMIT_AS, "ulimit -d": resource.RLIMIT_DATA}
SECONDS = 20


def setUpModule():
    source = Path(__file__).with_name("limits.cu")
    subprocess.run([COMPILER, source, "-lcuda", "-o", PROGRAM], check=True)


def run(case, cap, megabytes):
    def impose():
        resource.setrlimit(CAPS[cap], (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    return subprocess.run(
        [PROGRAM, case],
        env=os.environ | {"HEDDLE_THREADS": "2"},
        preexec_fn=impose,
        capture_output=True,
        text=True,
        check=True,
    )


def chain_of_calls(depth, calls_each):
    text = ".func f0() { ret; }\n"
    for level in range(1, depth):
        text += f".func f{level}() {{ {f'call f{level - 1};' * calls_each} }}\n"
    return text + f".entry k() {{ call f{depth - 1}; }}"


class Limits(unittest.TestCase):
    def expect(self, case, error, words):
        for cap in CAPS:
            with self.subTest(cap):
                done = run(case, cap, 1024)
                self.assertEqual(done.stdout, f"cuda{error}\n")
                self.assertIn(words, done.stderr)

    def expect_of_module(self, text, error, words):
        path = Path(FOLDER.name, "module.ptx")
        path.write_text(HEADER + text)
        self.expect(path, error, words)

    def test_a_module_within_the_limits_runs(self):
        self.expect_of_module(chain_of_calls(8, 2), "Success", "")

    def test_module_size(self):
        path = Path(FOLDER.name, "huge.ptx")
        path.write_text(HEADER)
        os.truncate(path, 2 << 30)
        self.expect(path, "ErrorInvalidPtx", "limit of 268435456 bytes")

    def test_registers(self):
        loads = "".join(f"ld.v4.b32 %v{i}, [%rd];" for i in range((1 << 18) + 1))
        text = f".entry k() {{ .reg .v4 .b32 %v<300000>; .reg .b64 %rd; {loads} }}"
        self.expect_of_module(text, "ErrorInvalidPtx", "limit of 1048576 registers")

    def test_nesting(self):
        self.expect_of_module(".entry k() " + "{" * 10**6, "ErrorInvalidPtx", "limit of 128")

    def test_depth_of_calls(self):
        self.expect_of_module(chain_of_calls(5000, 1), "ErrorInvalidPtx", "limit of 1000")

    def test_a_variable_larger_than_the_device(self):
        self.expect_of_module(".global .b8 a[100000000000];", "ErrorMemoryAllocation", "'a'")

    def test_stack_depth(self):
        self.expect("stack", "ErrorIllegalAddress", "stack overflow")

    def test_device_memory(self):
        self.expect("memory", "ErrorMemoryAllocation", "")

    def test_a_cap_that_leaves_no_room_for_a_device(self):
        done = run("memory", "ulimit -v", 64)
        self.assertEqual(done.stdout, "cudaErrorMemoryAllocation\n")
        self.assertIn("ulimit -v", done.stderr)


if __name__ == "__main__":
    unittest.main()

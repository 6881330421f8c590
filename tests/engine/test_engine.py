"""Faults, signals, settings and the kernel cache, seen from outside a process."""

import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMPILER = Path(sys.argv.pop(1)).with_name("heddle-cc")
SOURCE = Path(__file__).with_name("endings.cu")
FOLDER = tempfile.TemporaryDirectory()
PROGRAM = Path(FOLDER.name, "endings")


def setUpModule():
    subprocess.run([COMPILER, SOURCE, "-o", PROGRAM], check=True)


def start(case, program=PROGRAM, **variables):
    return subprocess.Popen(
        [program, case],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run(case, **options):
    with start(case, **options) as process:
        try:
            return (*process.communicate(timeout=120), process.returncode)
        finally:
            process.kill()


def empty_cache():
    return tempfile.mkdtemp(dir=FOLDER.name)


FINE = ("cudaSuccess\n", "", 0)


class Faults(unittest.TestCase):
    def test_each_is_an_error_and_one_line(self):
        for case, error, kernel, cause in [
            ("null", "IllegalAddress", "store", "null pointer"),
            ("stack-pointer", "IllegalAddress", "store", "host pointer"),
            ("heap-pointer", "IllegalAddress", "store", "host pointer"),
            ("wild-shared", "IllegalAddress", "wild_shared", "shared memory"),
            ("overflow", "IllegalAddress", "recurse", "stack overflow"),
            ("deadlock", "LaunchTimeout", "wait_for_missing_lanes", "endings.cu:"),
            ("spinners", "IllegalAddress", "spin_unless_last", "block (3,0,0)"),
            ("beside-endless", "IllegalAddress", "fault_beside_endless", "block (1,0,0)"),
            ("free-twice", "IllegalAddress", "free_twice", "free of"),
            ("bad-string", "IllegalAddress", "print", "host pointer"),
        ]:
            with self.subTest(case):
                output, errors, status = run(case, HEDDLE_THREADS="2")
                self.assertEqual((output, status), (f"cudaError{error}\n", 0))
                self.assertEqual(errors.count("\n"), 1)
                self.assertIn(f"kernel '{kernel}'", errors)
                self.assertIn(cause, errors)

    def test_a_larger_stack_limit_is_honoured(self):
        self.assertEqual(run("deep"), FINE)

    def test_printf_and_floating_point_modes(self):
        self.assertEqual(run("print")[0], "[7   ] [ab] 3.33327e-41\ncudaSuccess\n")


class Signals(unittest.TestCase):
    def test_the_program_keeps_its_handler_and_kernels_keep_theirs(self):
        wanted = "cudaSuccess\ncudaSuccess\nthe program's handler ran\ncudaErrorIllegalAddress\n"
        for case in ("handler-before", "handler-after"):
            self.assertEqual(run(case)[0], wanted)

    def test_a_device_pointer_on_the_host_is_named(self):
        _, errors, status = run("device-pointer")
        self.assertEqual(status, -signal.SIGSEGV)
        self.assertIn("device pointer", errors)

    def test_ctrl_c_ends_an_endless_kernel(self):
        for case, status in [("endless", -signal.SIGINT), ("tidy-ctrl-c", 3)]:
            before = signal.signal(signal.SIGINT, signal.default_int_handler)
            with start(case) as process:
                signal.signal(signal.SIGINT, before)
                self.assertEqual(process.stdout.readline(), "launched\n")
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(timeout=60), status)

    def test_timers_and_ignored_children_do_not_upset_the_compiler(self):
        self.assertEqual(run("interrupted", HEDDLE_CACHE=empty_cache()), FINE)

    def test_the_program_does_not_see_the_compiler_as_its_child(self):
        self.assertEqual(run("children", HEDDLE_CACHE=empty_cache()), FINE)

    def test_a_program_built_with_asan(self):
        program = PROGRAM.with_name("sanitized")
        flags = ["-Xcompiler", "-fsanitize=address"]
        subprocess.run([COMPILER, *flags, SOURCE, "-o", program], check=True)
        self.assertEqual(run("fine", program=program), FINE)
        self.assertEqual(run("heap-pointer", program=program)[0], "cudaErrorIllegalAddress\n")


class Exits(unittest.TestCase):
    def test_with_work_in_flight(self):
        for case, status in [
            ("exit-while-compiling", 0),
            ("exit-while-printing", 0),
            ("exit-in-host-function", 4),
        ]:
            with self.subTest(case):
                self.assertEqual(run(case, HEDDLE_CACHE=empty_cache()), ("", "", status))

    def test_the_process_ends_with_the_programs_last_thread(self):
        ending = run("main-thread-ends", HEDDLE_CACHE=empty_cache())
        self.assertEqual(ending, (FINE[0] * 2, "", 0))

    def test_a_first_launch_after_main_or_in_each_of_two_processes(self):
        for case in ("destructor", "exit-handler", "fork-first"):
            with self.subTest(case):
                self.assertEqual(run(case), (FINE[0] * 2, "", 0))


class Settings(unittest.TestCase):
    def test_a_bad_value_gets_a_message_and_the_default(self):
        for name in ("THREADS", "DEVICES", "ISA", "SHAPES"):
            output, errors, _ = run("fine", **{f"HEDDLE_{name}": "-2x"})
            self.assertEqual(output, FINE[0])
            self.assertIn(f"HEDDLE_{name}=-2x", errors)


class Cache(unittest.TestCase):
    def setUp(self):
        self.cache = Path(empty_cache())
        self.kernels = self.cache / "kernels"

    def run_fine(self, **variables):
        self.assertEqual(run("fine", HEDDLE_CACHE=str(self.cache), **variables), FINE)
        return sorted(self.kernels.glob("*"))

    def test_a_warm_run_compiles_nothing_and_the_cache_is_private(self):
        [entry] = self.run_fine()
        inode = entry.stat().st_ino
        self.assertEqual(self.run_fine(), [entry])
        self.assertEqual(entry.stat().st_ino, inode)
        self.assertEqual((self.kernels.stat().st_mode | entry.stat().st_mode) & 0o077, 0)

    def test_a_corrupt_entry_is_made_again(self):
        [entry] = self.run_fine()
        good = entry.read_bytes()
        middle = len(good) // 2
        for bad in (b"", good[:middle], good[:middle] + b"\xa5" * 64 + good[middle + 64 :]):
            entry.write_bytes(bad)
            self.run_fine()
            self.assertEqual(entry.read_bytes(), good)

    def test_code_for_another_processor_is_never_used(self):
        [other] = self.run_fine(HEDDLE_ISA="sse4")
        [own] = set(self.run_fine()) - {other}
        good = own.read_bytes()
        own.write_bytes(other.read_bytes())
        self.run_fine()
        self.assertEqual(own.read_bytes(), good)

    def test_a_cache_that_cannot_be_written(self):
        [entry] = self.run_fine()
        entry.unlink()
        entry.mkdir()  # unlike a mode, this stops root too
        self.kernels.chmod(0o500)
        self.assertEqual(self.run_fine(), [entry])
        self.kernels.chmod(0o700)
        self.cache = PROGRAM / "below a file"
        self.assertEqual(run("fine", HEDDLE_CACHE=str(self.cache)), FINE)

    def test_a_cache_that_others_can_write_is_not_used(self):
        self.kernels.mkdir()
        self.kernels.chmod(0o777)
        self.assertEqual(run("fine", HEDDLE_CACHE=str(self.cache))[0], FINE[0])
        self.assertEqual(list(self.kernels.glob("*")), [])

    def test_a_full_cache_loses_its_oldest_entries(self):
        self.kernels.mkdir(0o700)
        old = self.kernels / "old.so"
        old.touch()
        os.truncate(old, 300 << 20)
        os.utime(old, (1, 1))
        self.assertNotIn(old, self.run_fine())

    def test_eight_processes_at_once(self):
        for process in [start("fine", HEDDLE_CACHE=str(self.cache)) for _ in range(8)]:
            self.assertEqual((*process.communicate(timeout=120), process.returncode), FINE)
        self.assertEqual(len(self.run_fine()), 1)


if __name__ == "__main__":
    unittest.main()

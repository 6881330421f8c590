"""run_cases.py HEDDLE FILE [nvcc flags]: the checker must judge each case of a file right.

That is the marked kind at the marked lines and no other kind, and silence once it is mended.
The variable CASES chooses some by name.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from verdicts import bugs_in, check, require_finding, require_silence


def marks_in(source):
    marks = defaultdict(set)
    for number, text in enumerate(source.splitlines(), 1):
        comment = re.search(r"; +// (.*)", text)
        for cases, kind in re.findall(r"([\w, ]+): ([\w-]+)", comment[1] if comment else ""):
            for case in cases.split(","):
                marks[case.strip()].add((kind, number))
    return marks


def judge(heddle, program, case, marks):
    if marks:
        [kind] = {kind for kind, _ in marks}
        run, findings = check(heddle, program, "--", case, timeout=60)
        require_finding((run, findings), kind, {number for _, number in marks})
        assert {bug["kind"] for bug in bugs_in(findings)} == {kind}, run.stderr
    require_silence(check(heddle, program, "--", case, "fixed", timeout=60), allow_leaks=True)


def main():
    heddle, file, *flags = sys.argv[1:]
    source = Path(file).read_text()
    marks, cases = marks_in(source), re.findall(r"^[A-Z_]+\((\w+)[,)]", source, re.MULTILINE)
    assert cases and set(marks) <= set(cases), f"no such cases: {set(marks) - set(cases)}"
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "cases")
        compiler = Path(heddle).with_name("heddle-cc")
        subprocess.run(
            [compiler, "--check", "-arch=sm_90", file, *flags, "-o", program], check=True
        )
        for case in os.environ.get("CASES", "").split() or cases:
            try:
                judge(heddle, program, case, marks[case])
            except (AssertionError, subprocess.TimeoutExpired) as failure:
                failures += 1
                print(f"FAILED {case}: {failure}", flush=True)
    print(f"{len(cases)} cases, {failures} failed")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()

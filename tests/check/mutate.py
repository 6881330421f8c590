"""mutate.py HEDDLE FOLDER...: take one barrier, fence or wait at a time out of correct programs.

Each mutant must be reported, or be listed in survivors.tsv with the reason why it is not.
"""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from verdicts import bugs_in, check

CALL = re.compile(
    r"\b(__syncthreads|__syncwarp|__threadfence\w*|std::atomic_thread_fence|cudaStreamWaitEvent"
    r"|cuda(Device|Stream|Event)Synchronize)\s*\((?:[^()]|\([^()]*\))*\)"
)


def mutants_of(program):
    source = program.read_text()
    for call in CALL.finditer(source):
        before = source[: call.start()]
        if "//" in before.rpartition("\n")[2]:
            continue
        stand_in = "(cudaError_t)cudaSuccess" if call[1].startswith("cuda") else "(void)0"
        place = f"{program.parent.name}/{program.name}:{before.count(chr(10)) + 1}"
        yield place, call[0], before + stand_in + source[call.end() :]


def is_reported(heddle, text):
    with tempfile.TemporaryDirectory() as folder:
        mutant = Path(folder, "mutant.cu")
        mutant.write_text(text)
        try:
            return bool(bugs_in(check(heddle, "-w", mutant)[1]))
        except subprocess.TimeoutExpired:
            return False


def main():
    heddle, *folders = sys.argv[1:]
    rows = Path(__file__).with_name("survivors.tsv").read_text().splitlines()
    excused = {row.split("\t")[0] for row in rows[1:]}
    programs = [program for folder in folders for program in sorted(Path(folder).glob("*.cu"))]
    mutants = [mutant for program in programs for mutant in mutants_of(program)]
    reported = wrong = 0
    survivors = set()
    with ThreadPoolExecutor(4) as pool:
        verdicts = pool.map(lambda mutant: is_reported(heddle, mutant[2]), mutants)
        for (place, call, _), verdict in zip(mutants, verdicts, strict=True):
            reported += verdict
            if not verdict:
                survivors.add(place)
            if not verdict and place not in excused:
                wrong += 1
                print(f"{place}\tnot reported without {call}", flush=True)
    names = {Path(folder).name for folder in folders}
    for place in sorted(excused - survivors):
        if place.partition("/")[0] in names:
            wrong += 1
            print(f"{place}\tneeds no excuse")
    print(f"{len(mutants)} mutants, {reported} reported, {wrong} unexplained")
    sys.exit(wrong != 0)


if __name__ == "__main__":
    main()

"""overlaps.py HEDDLE SEEDS: the checker must agree with the search in overlaps.cu."""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from verdicts import FOUND_A_BUG

heddle, seeds = Path(sys.argv[1]), int(sys.argv[2])
with tempfile.TemporaryDirectory() as folder:
    program = Path(folder, "overlaps")
    source = Path(__file__).with_suffix(".cu")
    subprocess.run([heddle.with_name("heddle-cc"), "--check", source, "-o", program], check=True)
    verdicts = Counter()
    for seed in range(seeds):
        run = subprocess.run([program, str(seed)], capture_output=True, text=True, check=False)
        wanted = {0: "clean\n", FOUND_A_BUG: "race\n"}.get(run.returncode)
        assert run.stdout == wanted, f"seed {seed} is {run.stdout}{run.stderr}"
        verdicts[run.stdout.strip()] += 1
print(verdicts)
assert min(verdicts["race"], verdicts["clean"]) > seeds / 5

"""Times `course collect`, `report` and `export` as whole commands, at each class size.

    python -m tests.benchmarks.classroom [--sizes 200 2000] [--lms canvas moodle blackboard]

The work is unit 1 at full length, in four kinds. Grading is only set-up here, so each kind is
graded once. Exits 1 if a command is over the limit or grows faster than the class.
"""

import argparse
import os
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from tests.classroom import school
from tests.classroom.school import ANSWERS, DUE, UNIT, ZONE, Student, course, run, save

LIMIT_SECONDS = 15
SLACK = 1.1  # on linear growth


def timed(folder, *arguments):
    """Wall and CPU seconds."""
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    run(["course", *map(str, arguments)], folder.root)
    return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu


def measure(lms, size, scratch):
    folder = school.new_class(scratch / "class", short=False)
    kinds = [school.worked(answer, short=False) for answer in ANSWERS]
    students = [
        Student(n, f"Given{n}x", f"Family{n}x").hands_in(
            {f"{UNIT}.ipynb": kinds[n % len(kinds)]}, timedelta(hours=n % 50 - 45)
        )
        for n in range(size)
    ]
    sheet = save(scratch / "sheet.csv", lms.sheet(students))
    download = save(scratch / "download.zip", lms.download(students))
    course(folder, "roster", sheet)
    course(folder, "due", UNIT, DUE, "--timezone", ZONE, "--per-day", "10")
    worksheet = ["--worksheet", sheet] if lms.name == "moodle" else []

    times = {"collect": timed(folder, "collect", UNIT, download, *worksheet)}
    school.grade_quickly(folder)
    times["report"] = timed(folder, "report")
    times["export"] = timed(
        folder, "export", "--to", lms.name, "--sheet", sheet, "--assume-on-time"
    )
    filled = school.read_csv(folder.root / "outbox" / f"grades-{lms.name}.csv")
    assert sum(row[lms.grade_column][:1].isdigit() for row in filled) >= size
    return times


def main():
    every = {lms.name: lms for lms in school.LMSES}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--lms", choices=every, nargs="+", default=list(every))
    options = parser.parse_args()
    sizes, failures = sorted(options.sizes), []
    print("| LMS | Students | collect | report | export |\n|---|--:|--:|--:|--:|")
    for name in options.lms:
        results = []
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                results.append(measure(every[name], size, Path(scratch)))
            cells = (f"{wall:.1f} s ({cpu:.1f} CPU)" for wall, cpu in results[-1].values())
            print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)
        for command, (wall, _) in results[-1].items():
            if wall > LIMIT_SECONDS:
                failures.append(f"{name}: {command} took over {LIMIT_SECONDS} s")
            if wall / results[0][command][0] > SLACK * sizes[-1] / sizes[0]:
                failures.append(f"{name}: {command} grew faster than the class")
    raise SystemExit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()

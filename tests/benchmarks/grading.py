"""Times `course grade` beside stock nbgrader and beside the floor, on the same submissions.

    python -m tests.benchmarks.grading [--units 01-retry 09-llamaindex-queries]
                                       [--size 200] [--stock 20] [--large 2000]

Stock is `nbgrader autograde` plus `generate_feedback`, timed on the first few submissions and
scaled, with its start-up counted once. The floor imports once and runs only the cells that count
in a bare fork, on every core. Give 0 to leave out --stock or --large. Exits 1 on a missed target.
"""

import argparse
import gc
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SPEED_UP, OVER_FLOOR, GROWTH_SLACK, MEMORY_MIB = 25, 2, 1.1, 1024
CORES = len(os.sched_getaffinity(0))
COURSE, NBGRADER = ([sys.executable, "-m", name] for name in ("autograder", "nbgrader"))


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    mib: float = 0  # the peak of the largest process

    def __str__(self):
        memory = f", largest process {self.mib:.0f} MiB" if self.mib else ""
        return f"{self.wall:7.1f} s ({self.cpu:.1f} s of CPU{memory})"


def timed(cwd, *commands):
    cost = Cost()
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    for command in commands:
        with tempfile.TemporaryFile() as log:
            began = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=cwd, stdout=log, stderr=log, env={**os.environ, "PATH": path}
            )
            _pid, process.returncode, usage = os.wait4(process.pid, 0)
            cost.wall += time.perf_counter() - began
            cost.cpu += usage.ru_utime + usage.ru_stime
            cost.mib = max(cost.mib, usage.ru_maxrss / 1024)
            log.seek(0)
            assert process.returncode == 0, log.read().decode()[-3000:]
    return cost


def hand_in(root, unit, count):
    """Distinct notebooks, saved with their outputs. Half the answers are right, 15% blank."""
    from autograder.content import NOTEBOOKS
    from tests.grading.work import Paper
    from tests.units.exercises import exercises_of

    shown = json.loads((NOTEBOOKS / f"{unit}.ipynb").read_bytes())["cells"]
    outputs = {cell["id"]: cell["outputs"] for cell in shown if cell.get("outputs")}
    exercises = [(exercise, exercise.attempts) for exercise in exercises_of(unit)]
    rng, answers = random.Random(0), {}
    for number in range(count):
        student, paper = f"s{number:04}", Paper(unit)
        for exercise, attempts in exercises:
            if (roll := rng.random()) >= 0.15:
                attempt = rng.choice([a for a in attempts if a.is_right == (roll >= 0.5)])
                paper.set(exercise.id, f"{attempt.source}\n\nauthor = {student!r}")
        for name, saved in outputs.items():
            paper[name]["outputs"] = saved
        paper.set("written", f"The view of {student}.")
        answers[student] = [paper[exercise.id]["source"] for exercise, _attempts in exercises]
        path = root / "submitted" / student / unit / f"{unit}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_bytes(paper.bytes())
    return answers


def scores_in(root, unit):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        found = gradebook.assignment_submissions(unit)
        return {submission.student_id: submission.score for submission in found}


def ours(root, unit, count):
    from autograder.classroom.folder import create

    folder = create(root, [unit])
    answers = hand_in(root, unit, count)
    cost = timed(root, [*COURSE, "grade", unit])
    assert len(list(root.glob("feedback/*/*/*.html"))) == count
    return folder, answers, cost


def stock(root, unit, count, size):
    from autograder.content import masters

    shutil.copytree(masters()[unit].parent, root / "source" / unit)
    timed(root, [*NBGRADER, "generate_assignment", unit])
    hand_in(root, unit, count)
    commands = [[*NBGRADER, step, unit] for step in ("autograde", "generate_feedback")]
    whole, start_up = timed(root, *commands), timed(root, *commands)  # the second has no work

    def scaled(total, once):
        return once + (total - once) * size / count

    return whole, Cost(scaled(whole.wall, start_up.wall), scaled(whole.cpu, start_up.cpu))


def floor(scratch, folder, unit, answers):
    from autograder.grading.rubric import read_rubric
    from tests.units.exercises import exercises_of

    tests = read_rubric(folder.masters()[unit]).having("test")
    exercises = exercises_of(unit)
    job = {
        "preamble": exercises[0].preamble,
        "solutions": [exercise.solution for exercise in exercises],
        "tests": [[(t.test, t.points) for t in tests if t.exercise == e.id] for e in exercises],
        "seed": folder.seed_for(unit),
        "answers": answers,
    }
    (scratch / "floor.json").write_text(json.dumps(job), encoding="utf-8")
    cost = timed(scratch, [sys.executable, "-P", __file__, "--be-the-floor"])
    lines = (scratch / "floor.txt").read_text(encoding="utf-8").splitlines()
    return cost, {student: float(score) for student, score in map(str.split, lines)}


def be_the_floor():
    """No file is read or repaired, nothing is confined, and no gradebook or feedback is written."""
    gc.disable()
    os.environ.clear()  # as in the grader: each new client searches it for proxies
    from autograder.grading.warmup import warm
    from autograder.learning.checks import recording

    job, names = json.loads(Path("floor.json").read_bytes()), {"__name__": "__main__"}

    def score(answers):
        total = 0
        for answer, tests in zip(answers, job["tests"], strict=True):
            exec(answer, names)
            for test, points in tests:
                with recording(job["seed"]) as verdicts:
                    exec(compile(test, "<test>", "exec"), names)
                total += points * (verdicts[0].status == "right")
        return total

    for source in job["preamble"]:
        exec(source, names)
    warm(job["preamble"])  # the grader's own warm-up, and more
    score(job["solutions"])
    gc.freeze()
    gc.enable()
    results = os.open("floor.txt", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for number, (student, answers) in enumerate(job["answers"].items()):
        if number >= CORES:
            os.wait()
        if os.fork() == 0:
            os.write(results, f"{student} {score(answers)}\n".encode())
            os._exit(0)
    for _ in range(min(CORES, len(job["answers"]))):
        os.wait()
    os._exit(0)


def differences_from_stock(folder, unit, ours, theirs):
    """Stock runs the tests with no seed, and a wrong answer may pass more of them under one."""
    from autograder.grading.files import read_files
    from autograder.grading.job import Job, grade
    from autograder.grading.rubric import read_rubrics

    differing = [student for student in theirs if ours[student] != theirs[student]]
    if differing:
        print(f"  {len(differing)} differ under the class's seed, and are graded again without it")
    rubrics = read_rubrics(folder.masters()[unit])
    jobs = {
        student: Job(rubrics, read_files(folder.submitted(student, unit))) for student in differing
    }
    return [student for student, job in jobs.items() if grade(job).score != theirs[student]]


def measure(unit, options, scratch):
    """Prints the figures, and yields whether each target was met."""
    size = options.size
    print(f"{unit}: {size} submissions, {CORES} cores")
    folder, answers, cost = ours(scratch / "ours", unit, size)
    scores = scores_in(folder.root, unit)
    print(f"  course grade {cost}; {len(set(scores.values()))} different scores")
    yield cost.mib < MEMORY_MIB

    least, floor_scores = floor(scratch, folder, unit, answers)
    equal = sum(scores[student] == floor_scores.get(student) for student in scores)
    print(f"  floor        {least}; {equal} of {size} scores equal")
    print(f"  {cost.wall / least.wall:.2f} times the floor (at most {OVER_FLOOR})")
    yield cost.wall <= OVER_FLOOR * least.wall and equal == size

    if count := min(options.stock, size):
        whole, scaled = stock(scratch / "stock", unit, count, size)
        theirs = scores_in(scratch / "stock", unit)
        equal = len(theirs) - len(differences_from_stock(folder, unit, scores, theirs))
        print(f"  stock on {count:<3} {whole}; {equal} of {count} scores equal")
        print(f"  stock scaled {scaled}")
        print(f"  {scaled.wall / cost.wall:.1f} times faster than stock (at least {SPEED_UP})")
        yield scaled.wall >= SPEED_UP * cost.wall and equal == count

    if large := options.large:
        _folder, _answers, big = ours(scratch / "large", unit, large)
        allowed = GROWTH_SLACK * large / size
        print(f"  {large:<12} {big}")
        print(f"  {big.wall / cost.wall:.2f} times the time of {size} (at most {allowed:g})")
        yield big.wall <= allowed * cost.wall and big.mib < MEMORY_MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", nargs="+", default=["01-retry", "09-llamaindex-queries"])
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--stock", type=int, default=20)
    parser.add_argument("--large", type=int, default=2000)
    parser.add_argument("--be-the-floor", action="store_true", help=argparse.SUPPRESS)
    options, met = parser.parse_args(), []
    if options.be_the_floor:
        be_the_floor()
    for unit in options.units:
        with tempfile.TemporaryDirectory() as scratch:
            met += measure(unit, options, Path(scratch))
    print("Every target was met." if all(met) else "A target was missed.")
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

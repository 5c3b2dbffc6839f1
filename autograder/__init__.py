"""The package behind the course: the lab, the checks, the grader and the `course` command."""

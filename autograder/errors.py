"""The error that the command line prints without a traceback."""


class CourseError(Exception):
    """Something the user can put right. The message names the cause."""

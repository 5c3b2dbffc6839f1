"""What a submission may use. Time is CPU time, so that a busy machine changes no grade."""

from dataclasses import dataclass

MIB = 2**20

MAX_FILE_BYTES = 50 * MIB
MAX_SUBMISSION_BYTES = 100 * MIB
MAX_FILES = 500
MAX_CELLS = 2_000
MAX_CELL_CHARACTERS = 200_000
MAX_CODE_CHARACTERS = 1_000_000
MAX_OUTPUT_CHARACTERS = 5_000_000
MAX_SCRATCH_FILES = 2_000
MAX_THREADS = 2_000


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 30  # for each cell and each test
    idle_seconds: float = 60  # of real waiting, for each cell and each test
    memory_mib: float = 1024
    disk_mib: float = 100
    total_seconds: float = 1800  # on the clock, for a submission; past it, a person must look

"""The simulated world. From this import on, the model clients in this process talk to the lab."""

from autograder.lab import environment, faults, transport, virtual, workflow_jitter
from autograder.lab.crowd import concurrently
from autograder.lab.services import acall_service, asend_email, call_service, send_email
from autograder.lab.simulation import simulate

__all__ = [
    "acall_service",
    "asend_email",
    "call_service",
    "concurrently",
    "faults",
    "send_email",
    "simulate",
]

environment.install()
virtual.install()
transport.install()
workflow_jitter.install()

"""Submission in, scores out."""

"""The supervisor and its workers: processes and nothing else."""

"""Running a Python script so that it can reach its workspace and nothing else."""

"""Runs locusfit as a user would."""

import json
import os
import subprocess

MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",  # Skips a second of looking for network hardware.
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


class Program:
    def __init__(self, path):
        self.path = path
        self.environment = os.environ | MPI_SETTINGS

    def with_environment(self, **settings):
        other = Program(self.path)
        other.environment = self.environment | {k: str(v) for k, v in settings.items()}
        return other

    def command(self, *arguments, ranks=1):
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks]
        return [str(word) for word in [*(launcher if ranks > 1 else []), self.path, *arguments]]

    def __call__(self, *arguments, ranks=1, status=0, **options):
        result = subprocess.run(
            self.command(*arguments, ranks=ranks),
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=600,
            **options,
        )
        assert result.returncode == status, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def refusal(self, *arguments, status=1, **options):
        """The message of a command that must fail."""
        return self(*arguments, status=status, **options).stderr

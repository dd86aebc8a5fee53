"""Takes a job from the command line, which has checked these arguments."""

import contextlib
import importlib.util
import os
import signal
import site
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from vidette import Error, UsageError, _job, _native
from vidette.cluster.parts import Part, Setting, say


@contextlib.contextmanager
def connected(address: str) -> Iterator[dict[str, str]]:
    """Gives the environment variables that workers must restore."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not address:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Keeps it on loopback.
    import ray

    own = {"HOME": str(Path.home())}
    with tempfile.TemporaryDirectory() as home:
        if not address:
            # Unless its home has this file, a head asks cloud metadata services where it is.
            Path(home, "ray_bootstrap_config.yaml").write_text("{}")
            os.environ.update(HOME=home, PYTHONUSERBASE=site.getuserbase())
        try:
            dashboard = None if address else False
            ray.init(
                address or "local",
                include_dashboard=dashboard,
                logging_level="ERROR",
                log_to_driver=False,
            )
        except (ConnectionError, ValueError) as error:
            raise Error(f"cannot reach Ray at {address or 'this machine'}: {error}") from None
        os.environ.update(own)
        try:
            yield {} if address else own
        finally:
            ray.shutdown()


def parts_of(job: bytes, cores: int) -> list[Part]:
    parts = []
    for text, live, notes in _native.split_job(job):
        parts.append(Part(_job.decode(text), live, cores))
        for note in notes:
            say("note", note)
    used = {key for part in parts for key in part.outputs} | _job.decode(job).keys()
    if unfit := used & {"show", "serve", "metrics", "telemetry"}:
        raise UsageError(
            f"'{min(unfit)}' works only in a single process, so it cannot be used with a cluster"
        )
    if len({part.live for part in parts}) > 1:
        raise UsageError("a cluster runs files or live sources, not both in one job")
    return parts


def stop_request(seconds: float) -> threading.Event:
    """As in `vidette run`, a second signal does not wait."""
    stop = threading.Event()

    def take(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, take)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    return stop


def main(descriptor: str, address: str, state: str, *numbers: str) -> bool:
    cores, gpus, cameras_each, seconds = map(float, numbers)
    with open(int(descriptor), "rb") as file:
        job = file.read()
    parts = parts_of(job, int(cores))
    if importlib.util.find_spec("ray") is None:
        raise Error(f"a cluster needs Ray. Install it: {sys.executable} -m pip install ray")
    with connected(address) as environment:
        from vidette.cluster import archive, cameras

        setting = Setting(os.getcwd(), environment, cores, gpus)
        stop = stop_request(seconds)
        if parts[0].live:
            return cameras.run(parts, setting, stop, int(cameras_each))
        return archive.run(parts, setting, stop, Path(state), _job.decode(job).get("resume", True))


if __name__ == "__main__":
    sys.stdout = sys.stderr  # Ray prints its warnings, and they are not data.
    try:
        sys.exit(0 if main(*sys.argv[1:]) else 1)
    except (Error, OSError) as failure:
        say("error", str(failure))
        sys.exit(2 if isinstance(failure, UsageError) else 1)
    except KeyboardInterrupt:
        sys.exit(0)

"""Record the simulated sessions in recordings/: python -m tools.make_recordings"""

from pathlib import Path
from tempfile import TemporaryDirectory

from cuedid_game.app.flows.demo import CAST, STRANGER_SEED
from cuedid_game.app.flows.enrol import enrol
from cuedid_game.app.flows.identify import identify
from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.cli.launch import Launch
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.storage.session_file import write_session

FOLDER = Path(__file__).parents[1] / "recordings"


def record(station: Station) -> Script[None]:
    for name, seed in CAST.items():
        station.loop.use(SimulatedPlayer(seed, day=0))
        yield from enrol(station, name, consent_by="self")
    for seed in (CAST["Sim Red"], STRANGER_SEED):
        station.loop.use(SimulatedPlayer(seed, day=1))
        yield from identify(station)
    FOLDER.mkdir(exist_ok=True)
    for name, number in {"enrolment": 1, "known": len(CAST) + 1, "stranger": len(CAST) + 2}.items():
        write_session(station.store, number, FOLDER / f"simulated-{name}.cuedid", overwrite=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        Launch(Path(folder), headless=True).run(record)

"""From the text of ``--source`` to a source. A driver is loaded only when its source is asked for."""

from cuedid_game.sources.source import Source, SourceError


def open_source(spec: str) -> Source:
    """Open ``kinect``, ``webcam``, ``webcam:NUMBER``, ``webcam:VIDEO``, ``pointer`` or ``sim:SEED``."""
    name, colon, detail = spec.partition(":")
    match name.lower(), colon:
        case "kinect", "":
            from cuedid_game.sources.kinect.source import KinectSource

            return KinectSource()
        case "webcam", _:
            from cuedid_game.sources.webcam.source import open_webcam

            return open_webcam(detail)
        case "pointer", "":
            from cuedid_game.sources.pointer import PointerSource

            return PointerSource()
        case "sim", _:
            from cuedid_game.sources.simulated.player import SimulatedPlayer

            if not detail.isdecimal():
                raise SourceError(f"A simulated player needs a whole number as its seed, as in sim:1, not {spec!r}.")
            return SimulatedPlayer(int(detail))
    raise SourceError(
        f"Unknown source {spec!r}. Use kinect, webcam[:NUMBER or :VIDEO], pointer, sim:SEED or file:SKELETONS."
    )

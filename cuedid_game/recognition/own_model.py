"""Loading a model of one's own. This runs its code, so it is only ever given what the user typed."""

import pkgutil
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from cuedid_game.errors import CuedIdError

DEFAULT_NAME = "model"
_FORMS = "Give module:name or FILE.py:name, such as sklearn.ensemble:ExtraTreesClassifier or forest.py:model."


def names_code(method: str) -> bool:
    """Whether a method's text points to Python code, and not to one of CuedId's own methods."""
    return ":" in method or "." in method


def load_method(method: str) -> Any:
    """What to give a recogniser as its ``method``: the text of a built-in one, or the object that the text names.

    ``method`` is ``module:name``, ``FILE.py:name``, or ``FILE.py`` for the file's ``model``. The name stands for a
    scikit-learn classifier or a `ResponseModel`, or for a class or function that makes one from no arguments.
    """
    if not names_code(method):
        return method
    try:
        found = _find(method)
        model = found() if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")) else found
    except CuedIdError:
        raise
    except Exception as error:  # The user's code may raise anything.
        raise CuedIdError(f"Cannot load the method {method!r}: {_describe(error)}. {_FORMS}") from error
    if not (hasattr(model, "fit") and (hasattr(model, "predict_proba") or hasattr(model, "begin"))):
        raise CuedIdError(
            f"The method {method!r} is a {type(model).__name__}, which is neither a classifier with fit and "
            "predict_proba nor a ResponseModel."
        )
    return model


def _find(method: str) -> Any:
    file, _, name = (method, "", DEFAULT_NAME) if method.endswith(".py") else method.rpartition(":")
    if not file.endswith(".py"):
        _import_from(Path.cwd())
        return pkgutil.resolve_name(method)
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise CuedIdError(f"There is no file {file} to take a model from.")
    _import_from(path.parent)
    # Not imported: a file may be called random.py, and worker processes are then sent its classes whole.
    defined = runpy.run_path(str(path), run_name="own_model")
    if name not in defined:
        raise CuedIdError(f"{file} defines nothing called {name!r}. {_FORMS}")
    return defined[name]


def _import_from(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _describe(error: Exception) -> str:
    """The error, and the line of the user's own module at which it arose."""
    lines = [line for line in traceback.extract_tb(error.__traceback__) if line.name == "<module>"]
    place = f" ({Path(lines[0].filename).name}, line {lines[0].lineno})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"

"""The backends' names. Programs choose among them, but libsndfile serves both."""

from __future__ import annotations

from paddle._errors import unimplemented

_BACKENDS = ("wave_backend", "soundfile")
_current = _BACKENDS[0]


def list_available_backends() -> list[str]:
    """The names that `set_backend` takes. All of them read and write the same formats.

    Examples:
        >>> paddle.audio.backends.list_available_backends()
        ['wave_backend', 'soundfile']
    """
    return list(_BACKENDS)


def get_current_backend() -> str:
    """The name last given to `set_backend`.

    Examples:
        >>> paddle.audio.backends.get_current_backend()
        'wave_backend'
    """
    return _current


def set_backend(backend_name: str) -> None:
    """Choose a backend.

    Args:
        backend_name: One of `list_available_backends()`.

    Examples:
        >>> paddle.audio.backends.set_backend("wave_backend")
    """
    global _current
    if backend_name not in _BACKENDS:
        raise unimplemented(f"backend_name must be one of {_BACKENDS}, but is {backend_name!r}.")
    _current = backend_name

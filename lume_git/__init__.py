"""A memory that AI agents cannot lose: Markdown in git, guarded by hooks."""

__version__ = "0.3.0"
__all__ = ["Memory", "__version__"]

TYPE_CHECKING = False  # Every git hook imports this package, so it imports nothing, not `typing`.
if TYPE_CHECKING:
    from lume_git.memory import Memory
else:

    def __getattr__(name):
        if name != "Memory":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lume_git.memory import Memory

        return Memory

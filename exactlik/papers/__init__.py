"""The numbers and figures of Walley (2002) and Royall (2004), recomputed through the public interface."""

from .figures import write_figures
from .table import as_text, reproduce

__all__ = ["as_text", "reproduce", "write_figures"]

"""Lets one decode feed several outputs, each made from the pictures of the one before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotation.adapters.ffmpeg.decoding import as_arguments


@dataclass(frozen=True)
class Output:
    name: str
    filters: str
    options: Mapping[str, object] | None  # None writes no file, and only feeds the further outputs
    further: Sequence["Output"] = ()  # those that start from this one's pictures

    def arguments(self, stream: str, sound: Sequence[str] = ()) -> list[str]:
        """What follows the input in a command that writes this output, with `sound`, and the further ones."""
        return ["-filter_complex", f"[{stream}]{self._graph()}", *self._files(sound)]

    def _graph(self) -> str:
        if not self.further:
            return f"{self.filters}[{self.name}]"
        copies = [] if self.options is None else [f"[{self.name}]"]
        copies += [f"[for_{output.name}]" for output in self.further]
        rest = ";".join(f"[for_{output.name}]{output._graph()}" for output in self.further)
        return f"{self.filters},split={len(copies)}{''.join(copies)};{rest}"

    def _files(self, sound: Sequence[str] = ()) -> list[str]:
        rest = [word for output in self.further for word in output._files()]
        if self.options is None:
            return rest
        return ["-map", f"[{self.name}]", *sound, *as_arguments(self.options), self.name, *rest]

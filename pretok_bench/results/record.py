"""What every saved format is made of."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

Status = Literal["ok", "mismatch", "unsupported", "error", "timeout"]
# The bounds keep every ratio and logarithm of a stranger's figures finite.
Time = Annotated[float, Field(ge=1e-9, le=1e18)]
Count = Annotated[int, Field(ge=0, lt=1 << 63)]


class Record(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: object) -> object:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Saved(Record):
    """A whole result file. Each kind narrows `kind`, and has a line in `files.KINDS`."""

    format: Literal[1] = 1
    kind: str

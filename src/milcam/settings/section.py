"""What every section of the config is made of."""

from typing import Annotated, Self, TypeVar, cast, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

T = TypeVar("T")
Plain = dict[str, JsonValue]  # a section as YAML and JSON hold it

Count = Annotated[int, Field(ge=1)]
CountOrZero = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
ShareBelowOne = Annotated[float, Field(ge=0, lt=1)]
Chance = Annotated[float, Field(gt=0, lt=1)]
EachOnce = AfterValidator(lambda values: tuple(dict.fromkeys(values)))


def key(default: T, meaning: str) -> T:
    return cast(T, Field(default=default, description=meaning))


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_default=True,
        defer_build=True,  # a job builds only the sections that it reads
    )

    def plain(self) -> Plain:
        """For a rule's params and for files. `Section(**plain)` gives it back."""
        return self.model_dump(mode="json")

    def but(self, **changes: object) -> Self:
        return self.model_validate(dict(self) | changes)

    @field_validator("*", mode="wrap")
    @classmethod
    def _as_people_type(cls, value: object, check: ValidatorFunctionWrapHandler, about: ValidationInfo) -> object:
        """One value stands for a list of one, `CPU` for cpu, and 1e6 for 1000000."""
        if get_origin(cls.model_fields[str(about.field_name)].annotation) is tuple and not isinstance(
            value, list | tuple
        ):
            value = [] if value is None else [value]
        try:
            return check(value)
        except ValidationError:
            return check(_respelled(value))


def _respelled(value: object) -> object:
    if isinstance(value, list):
        return list(map(_respelled, value))
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return value.strip().lower()

"""The kinds of model that can be trained, and their settings. Light enough for `sadc --help`."""

from dataclasses import dataclass

from sadc_platform.engine.errors import BadInputError

SPOTTER = "spotter"
PAPER_KINDS = {
    "resnet50": "ResNet-50",
    "vgg19": "VGG19",
    "densenet121": "DenseNet121",
    "efficientnetb7": "EfficientNetB7",
}
KINDS = {SPOTTER: "Spotter", **PAPER_KINDS}
RECIPES = {"relative-mel": "Mel, relative to the match", "mel": "Mel, as in the paper", "mfcc": "MFCC, as in the paper"}

WINDOW_SECONDS = range(2, 301)
EPOCHS = range(1, 501)
SEEDS = range(2**31)
PAPER_EPOCHS = (25, 30, 35, 40)


@dataclass(frozen=True)
class Settings:
    kind: str = SPOTTER
    window_seconds: int = 60
    epochs: int = 40
    recipe: str = "relative-mel"
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value, names in (("kind", self.kind, KINDS), ("picture recipe", self.recipe, RECIPES)):
            if not isinstance(value, str) or value not in names:
                raise BadInputError(f"The {name} must be one of {', '.join(names)}.")
        for name, number, allowed in (
            ("window's length in seconds", self.window_seconds, WINDOW_SECONDS),
            ("number of epochs", self.epochs, EPOCHS),
            ("seed", self.seed, SEEDS),
        ):
            if not isinstance(number, int) or number not in allowed:
                raise BadInputError(f"The {name} must be a whole number from {allowed[0]} to {allowed[-1]}.")

"""How much work a training run may do."""

from dataclasses import dataclass

from hdp.errors import InputError


@dataclass(frozen=True)
class Budget:
    name: str
    epochs: int  # of every network

    def trials(self, standard: int, paper: int = 15) -> int:
        return {"quick": 1, "standard": standard, "paper": max(standard, paper)}[self.name]


# From the least to the most thorough.
BUDGETS = {b.name: b for b in (Budget("quick", 18), Budget("standard", 30), Budget("paper", 90))}


def get_budget(name: str) -> Budget:
    if name not in BUDGETS:
        raise InputError(f"There is no budget {name!r}. Choose from: {', '.join(BUDGETS)}.")
    return BUDGETS[name]

"""How a task's fields become a model's columns, and which way each column may move the risk."""

import numpy as np

from hdp.tasks import Field, Task

_NUMBER = -1  # a column that holds a value, where the others indicate a level


class Columns:
    """Each field is one column, but for the indicators of an unordered category or of a level out
    of order. If `directed`, a field with a normal value is measured from that, so that a worse
    finding always moves its column the way of its trend."""

    def __init__(self, task: Task, *, directed: bool) -> None:
        self.task = task
        layout = [
            (index, *column)
            for index, field in enumerate(task.fields)
            for column in _columns_of(field, field.normal if directed else None)
        ]
        owner, level, trends, normal = np.array(layout).T
        self.owner, self.level, self.trends = (one.astype(int) for one in (owner, level, trends))
        self.indicator = self.level != _NUMBER
        self.logged = np.array([field.skewed for field in task.fields])[self.owner]
        self.normal = normal  # as a code, or NaN
        self._folded = ~self.indicator & ~np.isnan(normal)

    def of(self, codes: np.ndarray, floor: np.ndarray) -> np.ndarray:
        """With NaN for a gap. A logarithm is taken of at least its column's `floor`."""
        columns = codes[:, self.owner]
        folded, logged, indicator = self._folded, self.logged, self.indicator
        columns[:, folded] = np.abs(columns[:, folded] - self.normal[folded])
        columns[:, logged] = np.log(np.maximum(columns[:, logged], floor[logged]))
        positions = columns[:, indicator]
        columns[:, indicator] = np.where(
            np.isnan(positions), np.nan, positions == self.level[indicator]
        )
        return columns

    def values(self, columns: np.ndarray) -> dict[str, np.ndarray]:
        """Back in each field's own unit: a category as its expected position, and a number with a
        normal value as if it lay above that."""
        columns = columns.copy()
        columns[:, self.logged] = np.exp(columns[:, self.logged])
        normal = np.nan_to_num(self.normal)
        unordered = np.array([not field.ordered for field in self.task.fields])[self.owner]
        columns *= np.where(self.indicator, (self.level - normal) * unordered, 1)
        first = np.unique(self.owner, return_index=True)[1]
        values = np.add.reduceat(columns, first, axis=1) + normal[first]
        return dict(zip(self.task.names, values.T, strict=True))


def _columns_of(field: Field, normal: float | str | None) -> list[tuple[int, int, float]]:
    """Each one's level, trend and normal value."""
    if not field.ordered:
        if not isinstance(normal, str):
            return [(level, 0, np.nan) for level in range(len(field.levels))]
        best = field.level_names.index(normal)
        return [(level, 1, best) for level in range(len(field.levels)) if level != best]
    apart = [(field.level_names.index(name), 0, np.nan) for name in field.indicator_levels]
    value = (_NUMBER, field.trend, np.nan) if normal is None else (_NUMBER, 1, float(normal))
    return [value, *apart]

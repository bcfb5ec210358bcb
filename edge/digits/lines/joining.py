"""Makes one row of the words that the finder saw twice, in pieces, or side by side."""

import math

import numpy as np

from edge.kernels import leaf_kernel

# Heights. A display's 1 leaves a gap, and whether one parts two numbers is for the reader to say.
WIDEST_GAP = 1.5
X, Y, LENGTH, HEIGHT, ANGLE, SCORE, DIGITS, UPRIGHT = range(8)


def joined(words: np.ndarray) -> np.ndarray:
    """Return (n, 8) rows of a `Find`'s numbers, best first."""
    weights = words[:, SCORE] ** 4 * np.minimum(words[:, LENGTH] / words[:, HEIGHT], 4)
    order = (-weights).argsort()
    rows, weights = np.ascontiguousarray(words[order]), weights[order]
    while (count := _join(rows, weights)) < len(rows):  # a word may bridge two rows
        rows, weights = rows[:count], weights[:count]
    return rows


@leaf_kernel
def _join(rows: np.ndarray, weights: np.ndarray) -> int:
    """Merge each row into the first that it continues, in place, and return how many are left."""
    count = 0
    for index in range(len(rows)):
        word, is_merged = rows[index], False
        for earlier in range(count):
            row, height = rows[earlier], rows[earlier, HEIGHT]
            x, y, ratio = word[X] - row[X], word[Y] - row[Y], word[HEIGHT] / height
            if abs(x) + abs(y) > word[LENGTH] + row[LENGTH] + 3 * height or not 0.72 < ratio < 1.39:
                continue
            cos, sin, turn = math.cos(row[ANGLE]), math.sin(row[ANGLE]), word[ANGLE] - row[ANGLE]
            along, down = x * cos - y * sin, x * sin + y * cos
            gap = abs(along) - (word[LENGTH] + row[LENGTH]) / 2
            is_even = abs(down) < 0.28 * height and 0.8 < ratio < 1.25 and row[LENGTH] > 1.2 * height
            in_line = abs(down) < 0.42 * height and abs(math.cos(turn)) > (
                0.9 if word[LENGTH] > height else 0.6
            )
            if in_line and gap < (WIDEST_GAP if is_even else 0.15) * height:
                share = weights[index] / (weights[index] + weights[earlier])
                start = min(along - word[LENGTH] / 2, -row[LENGTH] / 2)
                end = max(along + word[LENGTH] / 2, row[LENGTH] / 2)
                # The further apart the two are, the more the line between them says of the angle.
                slope = down * along / (along * along + 4 * height * height) * min(4 * share, 1)
                row[X] += (start + end) / 2 * cos + down * share * sin
                row[Y] += down * share * cos - (start + end) / 2 * sin
                row[LENGTH] = end - start
                row[HEIGHT] += (word[HEIGHT] - height) * share
                row[ANGLE] += math.sin(2 * turn) / 2 * share * (gap < 0) - slope
                row[SCORE], row[DIGITS] = max(row[SCORE], word[SCORE]), max(row[DIGITS], word[DIGITS])
                row[UPRIGHT] += (word[UPRIGHT] * math.cos(turn) - row[UPRIGHT]) * share
                weights[earlier] += weights[index]
                is_merged = True
                break
        if not is_merged:
            for column in range(rows.shape[1]):
                rows[count, column] = word[column]
            weights[count] = weights[index]
            count += 1
    return count

"""Small files whose frames say which they are."""

import cv2
import numpy as np


def numbered(number, size=(64, 48)):
    return np.full((*size[::-1], 3), 10 * number, np.uint8)


def write_folder(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        cv2.imwrite(str(folder / f"frame{number}.png"), numbered(number))
    return folder


def write_video(path, pictures, fps=25):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, pictures[0].shape[1::-1])
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path

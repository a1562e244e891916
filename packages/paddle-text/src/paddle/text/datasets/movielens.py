"""The MovieLens 1M ratings (Harper and Konstan, 2015)."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator, Mapping

import numpy as np

from paddle._errors import invalid_argument
from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import Source, choose, lines_of, parsing
from paddle.text.datasets._vocabulary import numbered
from paddle.utils._datasets import Location

__all__ = ["Movielens"]

_SOURCE = Source(
    "sentiment",
    "https://dataset.bj.bcebos.com/movielens%2Fml-1m.zip",
    "c4d9eecfca2ab87c1945afe126590906",
)

age_table = [1, 18, 25, 35, 45, 50, 56]


class MovieInfo:
    """A film's number, genres and title."""

    def __init__(self, index: int | str, categories: list[str], title: str) -> None:
        self.index, self.categories, self.title = int(index), categories, title

    def value(
        self, categories_dict: Mapping[str, int], movie_title_dict: Mapping[str, int]
    ) -> list[list[int]]:
        """The film's three fields of a sample."""
        genres = [categories_dict[name] for name in self.categories]
        return [[self.index], genres, [movie_title_dict[w] for w in self.title.lower().split()]]


class UserInfo:
    """A viewer's number, gender, age group and occupation."""

    def __init__(self, index: int | str, gender: str, age: int | str, job_id: int | str) -> None:
        self.index, self.is_male = int(index), gender == "M"
        self.age, self.job_id = age_table.index(int(age)), int(job_id)

    def value(self) -> list[list[int]]:
        """The viewer's four fields of a sample."""
        return [[self.index], [0 if self.is_male else 1], [self.age], [self.job_id]]


def _records(archive: zipfile.ZipFile, table: str) -> Iterator[list[str]]:
    return (line.split("::") for line in lines_of(archive.read(f"ml-1m/{table}.dat"), "latin-1"))


class Movielens(Dataset[tuple[Array, ...]]):
    """Ratings of films.

    A sample holds the viewer's number, gender (0 for male), age group and occupation; the film's
    number, genres and title words; and the rating, as `2 * stars - 5`. `categories_dict` and
    `movie_title_dict` number the genres and the words alphabetically.

    Args:
        data_file: A copy of `ml-1m.zip`. By default, the one in the cache.
        mode: "train" or "test".
        test_ratio: The chance that a rating goes to the test part.
        rand_seed: Decides the split; give both parts the same one.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> *features, rating = paddle.text.Movielens()[0]  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        test_ratio: float = 0.1,
        rand_seed: int = 0,
        download: bool = True,
    ) -> None:
        self.mode = choose(mode.lower(), ("train", "test"), "mode")
        if not 0 <= test_ratio <= 1:
            raise invalid_argument(f"test_ratio must lie in [0, 1], but is {test_ratio}.")
        self.test_ratio, self.rand_seed = test_ratio, rand_seed
        generator = np.random.RandomState(rand_seed)
        self.data_file = _SOURCE.locate(data_file, download)
        with parsing(self.data_file), zipfile.ZipFile(self.data_file) as archive:
            self.movie_info = {
                int(index): MovieInfo(index, genres.split("|"), re.sub(r"\(\d+\)$", "", title))
                for index, title, genres in _records(archive, "movies")
            }
            self.user_info = {
                int(index): UserInfo(index, gender, age, job)
                for index, gender, age, job, _ in _records(archive, "users")
            }
            movies = self.movie_info.values()
            self.categories_dict = numbered(sorted({c for m in movies for c in m.categories}))
            self.movie_title_dict = numbered(
                sorted({w for m in movies for w in m.title.lower().split()})
            )
            # A million samples share these lists.
            viewers = {index: user.value() for index, user in self.user_info.items()}
            films = {m.index: m.value(self.categories_dict, self.movie_title_dict) for m in movies}
            self.data: list[list[list[int] | list[float]]] = [
                [*viewers[int(user)], *films[int(movie)], [2 * float(stars) - 5]]
                for user, movie, stars, _ in _records(archive, "ratings")
                if (generator.random_sample() < test_ratio) == (self.mode == "test")
            ]

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Array, ...]:
        *features, rating = self.data[index]
        return *(np.array(field, np.int64) for field in features), np.array(rating)

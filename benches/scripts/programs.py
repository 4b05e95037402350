"""The programs of programs.scene. Usage: python3 programs.py NAME"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

Function = Callable[[int], int]


def get_next_seed(seed: int) -> int:
    return seed * 16807 % 2147483647


def create_numbers(count: int, seed: int) -> list[int]:
    numbers = []
    for _ in range(count):
        seed = get_next_seed(seed)
        numbers.append(seed)
    return numbers


def run_gas() -> float:
    n, dt = 100, 1 / 60
    seeds = create_numbers(4 * n, 1)
    pos = [(seeds[i] % 1000 - 500.0, seeds[n + i] % 600 - 300.0) for i in range(n)]
    vel = [(seeds[2 * n + i] % 200 - 100.0, seeds[3 * n + i] % 200 - 100.0) for i in range(n)]
    frames = []
    for _ in range(1200):
        for i in range(n):
            for j in range(i + 1, n):
                if math.hypot(pos[i][0] - pos[j][0], pos[i][1] - pos[j][1]) < 8:
                    vel[i], vel[j] = vel[j], vel[i]
        for i in range(n):
            vx, vy = vel[i][0], vel[i][1] - 200 * dt
            if abs(pos[i][0] + vx * dt) > 600:
                vx = -vx
            if abs(pos[i][1] + vy * dt) > 340:
                vy = -vy
            vel[i] = (vx, vy)
            pos[i] = (pos[i][0] + vx * dt, pos[i][1] + vy * dt)
        frames.append(pos[:])
    return sum(x + y for x, y in pos)


def run_diffusion() -> float:
    n = 50
    u = [[float(abs(x - 25) < 10 and abs(y - 25) < 10) for x in range(n)] for y in range(n)]
    frames = []
    for _ in range(1800):
        u = [
            [
                0.0
                if x == 0 or y == 0 or x == n - 1 or y == n - 1
                else (u[y][x] * 4 + u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]) / 8
                for x in range(n)
            ]
            for y in range(n)
        ]
        frames.append(u)
    return sum(sum(row) for row in u)


def run_arithmetic() -> float:
    result = 0
    for row in range(300):
        for column in range(300):
            x, y, count = 0.0, 0.0, 0
            while count < 100 and x * x + y * y <= 4.0:
                x, y = x * x - y * y + column / 100 - 2.0, 2.0 * x * y + row / 150 - 1.0
                count += 1
            result += count
    for start in range(1, 30000):
        n = start
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            result += 1
    return result


def interpolate(a: float, b: float, u: float) -> float:
    return a + (b - a) * u


def smoothstep(u: float) -> float:
    return u * u * (3.0 - 2.0 * u)


def run_calls() -> float:
    result = 0.0
    for i in range(2000000):
        u = i / 2000000
        result += interpolate(math.sqrt(u), max(u, 0.5), smoothstep(u)) + math.sin(u)
    return result


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def count_moves(disc_count: int, source: int, target: int, spare: int) -> int:
    if disc_count == 0:
        return 0
    before = count_moves(disc_count - 1, source, spare, target)
    return before + 1 + count_moves(disc_count - 1, spare, target, source)


def run_recursion() -> float:
    return fibonacci(33) + count_moves(21, 0, 1, 2)


def compose(f: Function, g: Function) -> Function:
    return lambda x: f(g(x))


def fold(items: list[int], initial: int, combine: Callable[[int, int], int]) -> int:
    total = initial
    for item in items:
        total = combine(total, item)
    return total


def run_closures() -> float:
    result, items = 0, list(range(20))
    # Each closure is called only in the iteration that makes it.
    for i in range(150000):
        transform = compose(lambda x: x + i, lambda x: x * 2)  # noqa: B023
        result += fold(items, 0, lambda total, item: total + transform(item))  # noqa: B023
    return result


def run_lists() -> float:
    result = 0
    is_prime = [True] * 2000000
    for i in range(2, 2000000):
        if is_prime[i]:
            result += 1
            for multiple in range(i * i, 2000000, i):
                is_prime[multiple] = False
    items = create_numbers(3000, 1)
    for i in range(1, len(items)):
        j = i
        while j > 0 and items[j - 1] > items[j]:
            items[j - 1], items[j] = items[j], items[j - 1]
            j -= 1
    matrix = [[i * j % 7 for j in range(150)] for i in range(150)]
    square = [
        [sum([matrix[i][k] * matrix[k][j] for k in range(150)]) for j in range(150)]
        for i in range(150)
    ]
    return result + items[1500] + square[149][148]


@dataclass(slots=True)
class Tree:
    left: "Tree | None"
    right: "Tree | None"
    weight: int


@dataclass(slots=True)
class Body:
    position: float
    speed: float


def build_tree(depth: int) -> Tree | None:
    return None if depth == 0 else Tree(build_tree(depth - 1), build_tree(depth - 1), depth)


def sum_weights(tree: Tree | None) -> int:
    return 0 if tree is None else tree.weight + sum_weights(tree.left) + sum_weights(tree.right)


def run_records() -> float:
    result = sum(sum_weights(build_tree(13)) for _ in range(100))
    bodies = [Body(float(i), float(i % 10)) for i in range(1000)]
    for _ in range(2000):
        for i in range(1000):
            bodies[i].speed -= bodies[i].position / 1024
            bodies[i].position += bodies[i].speed
    return result + sum(body.position for body in bodies)


def run_maps() -> float:
    words = [f"word{i}" for i in range(1000)]
    by_number: dict[int, int] = {}
    by_word: dict[str, int] = {}
    seed = 1
    for _ in range(1500000):
        seed = seed * 16807 % 2147483647
        number, word = seed % 50000, words[seed % 1000]
        if number in by_number:
            by_number[number] += 1
        else:
            by_number[number] = 1
        if word in by_word:
            by_word[word] += 1
        else:
            by_word[word] = 1
    return sum(number * count for number, count in by_number.items()) + by_word["word7"]


def run_texts() -> float:
    result = 0
    for round_index in range(300):
        line = ""
        for i in range(1000):
            line += f"item {i + round_index}, "
        for character in line:
            if character == "1":
                result += 1
        for i in range(len(line) - 1):
            if line[i] == line[i + 1]:
                result += 1
        result += len("-".join(line.split(", ")))
    return result


@dataclass(slots=True)
class Entry:
    id: int
    score: int


def run_sorting() -> float:
    result, numbers = 0, create_numbers(100000, 1)
    entries = [Entry(i, number % 1000) for i, number in enumerate(numbers)]
    names = [f"name{number}" for number in numbers]
    for index in range(8):
        result += sorted(numbers)[index] + sorted(entries, key=lambda entry: entry.score)[index].id
        result += len(sorted(names)[index])
    return result


if __name__ == "__main__":
    print(globals()[f"run_{sys.argv[1]}"]())

from course_svm import Exercise, Mistake


def double(x):
    return 2 * x


def square(x):
    return x * x


cases = {"visible": [([1, 3],), ([-4],)], "hidden": {"any": lambda rng: (rng.normal(size=3),)}}
EXERCISES = [
    Exercise(double, points=2, **cases),
    Exercise(square, points=2, mistakes=[Mistake(double, "That is the double.")], **cases),
]

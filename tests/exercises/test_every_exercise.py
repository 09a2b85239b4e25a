"""What must hold for every exercise of every lesson."""

import importlib
import inspect

from course_svm.catalog import exercises_of
from course_svm.checking.run import Outcome, Reply
from course_svm.lessons import module_of
from course_svm.material import NOTEBOOKS
from course_svm.tasks import wire
from course_svm.tasks.function.run import run
from tests.lessons import SEEDS, answers, every_lesson


def verdict(exercise, answer, seed=None, watched=False):
    key = exercise.record(seed)
    return key.judge(key.prompt.collect(answer) if watched else run(answer, key.inputs))


def with_cases(lesson):
    """All exercises but the chains, which have lines in place of cases, and tests of their own."""
    return {name: e for name, e in exercises_of(lesson).items() if e.kind == "exercise"}


def assert_full_marks(exercises, functions):
    for name, exercise in exercises.items():
        for seed in (None, *SEEDS):
            report = verdict(exercise, functions[name], seed, watched=True)
            assert report.passed, f"seed {seed}: {report}"
            assert report.points == exercise.points


@every_lesson
def test_every_step_is_an_exercise_with_two_mistakes(lesson):
    exercises = with_cases(lesson)
    if lesson != "04c_other_duals":  # Its reference is `Primal`.
        steps = importlib.import_module(f"course_svm.steps.{module_of(lesson)}")
        for name, function in inspect.getmembers(steps, inspect.isfunction):
            if function.__module__ == steps.__name__ and not name.startswith("_"):
                assert exercises[name].reference is function
    for name, exercise in exercises.items():
        assert len({m.diagnosis for m in exercise.mistakes}) == len(exercise.mistakes) >= 2, name
        assert len(exercise.visible) >= 2, name
        assert len(exercise.hidden) >= 2, name
    assert sum(e.symbolic for e in exercises.values()) >= (2 if lesson < "04" else 1)


@every_lesson
def test_the_solutions_pass_at_every_seed(lesson):
    assert_full_marks(exercises_of(lesson), answers(lesson))


@every_lesson
def test_plain_loops_pass_at_every_seed(lesson):
    loops = importlib.import_module(f"tests.exercises.loops.{module_of(lesson)}")
    assert_full_marks(with_cases(lesson), vars(loops))


@every_lesson
def test_stubs_have_the_references_parameters_and_are_not_attempted(lesson):
    for name, exercise in exercises_of(lesson).items():
        stub = answers(lesson, NOTEBOOKS)[name]
        theirs, ours = (
            [p.name for p in inspect.signature(f).parameters.values() if p.kind != p.KEYWORD_ONLY]
            for f in (stub, getattr(exercise, "reference", answers(lesson)[name]))
        )
        assert theirs == ours, name
        assert "not attempted yet" in str(verdict(exercise, stub, watched=True))
        assert verdict(exercise, stub, 0, watched=True).points == 0


@every_lesson
def test_each_mistake_gets_its_own_diagnosis_and_loses_hidden_points(lesson):
    faults = []
    for name, exercise in with_cases(lesson).items():
        for mistake in exercise.mistakes:
            said = verdict(exercise, mistake.answer).mistake
            if said != mistake.diagnosis:
                faults.append(f"{name}: {mistake.diagnosis!r} is told {said!r}")
            if seeds := [s for s in SEEDS if verdict(exercise, mistake.answer, s).passed]:
                faults.append(f"{name}: {mistake.diagnosis!r} earns all at seeds {seeds}")
    assert not faults, "\n".join(faults)


@every_lesson
def test_a_table_of_the_visible_answers_with_any_constant_earns_nothing(lesson):
    for name, exercise in with_cases(lesson).items():
        recording = exercise.record(0)
        table = [Outcome(case.expected) for case in recording.visible]
        for case in recording.cases:
            rest = [Outcome(case.expected)] * (len(recording.cases) - len(table))
            assert recording.judge(Reply((*table, *rest))).score == 0, name


@every_lesson
def test_the_reference_itself_earns_nothing(lesson):
    for name, exercise in with_cases(lesson).items():
        report = verdict(exercise, lambda *case, f=exercise.reference: f(*case), watched=True)
        assert "course's own solution" in report.mistake, name


@every_lesson
def test_cases_and_outcomes_survive_the_trip_between_processes(lesson):
    for name, exercise in exercises_of(lesson).items():
        recording = exercise.record(0)
        attempt = wire.loads(wire.dumps(recording.prompt)).collect(answers(lesson)[name])
        assert recording.judge(wire.loads(wire.dumps(attempt))).passed, name

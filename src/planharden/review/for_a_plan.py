"""Fits what a review works with to one plan: the settings for its path, its code and its house rules."""

from dataclasses import replace

from planharden.errors import InputError
from planharden.findings.report import NotReviewed
from planharden.plan.multi_file import paths_of_plan
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.review.context import ReviewContext


async def fitted_to(subject: Subject, context: ReviewContext) -> ReviewContext:
    if subject.kind != "plan" or context.about:
        return context
    config, paths = context.setup.config, paths_of_plan(subject.name)
    context = replace(context, setup=replace(context.setup, config=config.for_plan(paths)))
    if not (about := config.code_of(paths)):
        return context
    context = replace(context, about=about, home=context.repository)
    try:
        return replace(context, repository=await context.open_other(about))
    except InputError as error:
        return replace(context, repository=f"`{about}` was not read", calls=NotReviewed("unreadable", str(error)))


async def with_house_rules(subject: Subject, context: ReviewContext) -> ReviewContext:
    # Imported here, as the checks alone must start quickly.
    from planharden.reading.house_rules import house_rules

    if isinstance(context.repository, str):
        return context
    try:
        rules = await house_rules(subject, context.repository.trusted)
        text, notices = rules.text, rules.notices
    except RepositoryError as error:
        text, notices = "", (f"The house rules could not be read: {error}.",)
    return replace(context, setup=replace(context.setup, house_rules=text, notices=context.setup.notices + notices))

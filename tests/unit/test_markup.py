"""MDX, AsciiDoc and reStructuredText give the outline that Markdown would, at their own lines."""

import time

import pytest

from planharden.errors import UnreadableError
from planharden.plan.outline.read import read_plan

MDX = """\
---
title: Cancel
---

import { Steps, Step } from '@site/steps'
export const meta = {
  owner: 'shop',
}

# Cancel

## Goal

<Callout type="info" when={a > b}>
    Customers cancel orders.
</Callout>

{/*
### Step 9: Forgotten
*/}

## Implementation

<Steps>
  <Step title="Add the endpoint">
    - Modify: `app/orders.py`

    ```tsx
    ### Step 7: Code
    <Step title="Code" />
    ```
  </Step>
  <Step
    title="Refund the total"
  >
    - Create: `app/refunds.py`
  </Step>
</Steps>

## Out of scope

- Partial refunds
"""
ASCIIDOC = """\
= Cancel
:toc: left

== Goal

Customers cancel orders.

////
. Forgotten
////

[[steps]]
== Steps

. Add the endpoint
** Modify: `+app/orders.py+`
+
[source,python]
----
# Step 7: Code
. Code
----

. Refund the total
.. Create: `app/refunds.py`
// . Forgotten

== Out of scope

* Partial refunds
"""
RST = """\
======
Cancel
======

.. contents::
   :depth: 2

Goal
====

Customers cancel orders.

.. A comment.
   #. Forgotten

Steps
=====

#. Add the endpoint

   * Modify: ``app/orders.py``

   .. code-block:: python
      :linenos:

      # Step 7: Code

#. Refund the total, like this::

      1. Code

   - Create: :file:`app/refunds.py`

Out of scope
============

* Partial refunds
"""


@pytest.mark.parametrize(("path", "text"), [("a.mdx", MDX), ("a.adoc", ASCIIDOC), ("A.RST", RST)], ids=range(3))
def test_the_outline_is_at_the_lines_of_the_file(path, text):
    def line(words):
        return text[: text.index(words)].count("\n") + 1

    plan = read_plan(path, text)
    assert (plan.title, plan.goal.text, plan.ordered, plan.notes) == ("Cancel", "Customers cancel orders.", True, ())
    first, second = plan.steps
    assert ("Add the endpoint" in first.title, "Refund the total" in second.title) == (True, True)
    assert (first.start_line, second.holds(line("app/refunds.py"))) == (line("Add the endpoint"), True)
    assert [(file.path, file.action, file.line) for file in plan.files] == [
        ("app/orders.py", "modify", line("app/orders.py")),
        ("app/refunds.py", "create", line("app/refunds.py")),
    ]
    assert [span.holds(line("Partial refunds")) for span in plan.exclusions] == [True]
    prose = " ".join(block.text for block in plan.blocks if block.kind != "code")
    assert [word for word in ("Code", "Forgotten", "import", "owner", "toc", "depth", "<") if word in prose] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.adoc", "= P\n\n== Work\n\n=== Task 1: A\n\nText.\n\n....\n=== Task 5: X\n....\n\n=== Task 2: B\n"),
        ("a.rst", "P\n=\n\nWork\n----\n\nTask 1: A\n~~~~~~~~~\n\nText::\n\n  Task 5: X\n\nTask 2: B\n~~~~~~~~~\n"),
        ("a.rst", "P\n=\n\nWork\n****\n\nTask 1: A\n`````````\n\n----\n\nTask 2: B\n`````````\n"),
        ("a.mdx", "# P\n\n<Tabs>\n<Tab>\n### Task 1: A\n</Tab>\n<Tab>\n### Task 2: B\n</Tab>\n</Tabs>\n"),
        ("a.adoc", "= P\n\n== Work\n=== Task 1: A\n\n====\nText.\n====\n=== Task 2: B\n"),
        ("a.adoc", "Plan\n====\n\nWork\n----\n\nTask 1: A\n~~~~~~~~~\n\n----\n\nmake\n----\n\nTask 2: B\n~~~~~~~~~\n"),
    ],
    ids=range(6),
)
def test_headed_tasks_are_steps(path, text):
    assert [step.title for step in read_plan(path, text).steps] == ["Task 1: A", "Task 2: B"]


def test_asciidoc_has_ticks_and_struck_text():
    plan = read_plan("a.adoc", "== Tasks\n\n* [*] Add it\n* [ ] Test it\n* [ ] [line-through]#Ship it#\n")
    assert [(step.done, step.struck) for step in plan.steps] == [(True, False), (False, False), (False, True)]


@pytest.mark.parametrize(
    ("path", "text", "note"),
    [
        ("a.adoc", "== Steps\n\n|===\n|1 |Add it\n|===\n", "Only the text of the tables in `a.adoc` was reviewed"),
        ("a.rst", "== ======\n1  Add it\n== ======\n", "Only the text of the tables in `a.rst` was reviewed"),
        ("a.rst", ".. list-table::\n\n   * - 1\n     - Add it\n", "Only the text of the tables"),
        ("a.adoc", "include::steps.adoc[]\n", "Not read, though `a.adoc` includes them: `steps.adoc`."),
        ("a.rst", ".. include:: steps.rst\n", "includes them: `steps.rst`."),
        ("a.mdx", "import More from './more.mdx'\n", "includes them: `./more.mdx`."),
    ],
    ids=range(6),
)
def test_what_is_not_carried_over_is_said(path, text, note):
    [said] = read_plan(path, text).notes
    assert note in said


@pytest.mark.parametrize("path", ["a.mdx", "a.adoc", "a.rst"])
@pytest.mark.parametrize(
    "piece", ["<A ", "<A {", "<A '", "{/*", "*a ", "``a", ":a", "[line-through]#", "a::", " ", "<A>\n", ".. a::\n"]
)
def test_unclosed_markup_is_read_in_good_time(path, piece):
    started = time.process_time()
    try:
        read_plan(path, f"a{piece * 20_000}b\n")
    except UnreadableError:
        return
    assert time.process_time() - started < 3

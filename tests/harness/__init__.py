import pytest

pytest.register_assert_rewrite(*(f"{__name__}.{name}" for name in ("app", "command_line", "golden", "server")))

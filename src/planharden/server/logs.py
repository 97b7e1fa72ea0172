"""One log for the server and its libraries: readable in a terminal, JSON anywhere else, and masked."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from planharden.text.masking import masked


def configure_logging() -> None:
    common: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    )
    formatting = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler()
    processors: list[structlog.typing.Processor]
    processors = [formatting.remove_processors_meta, structlog.processors.format_exc_info, _mask, renderer]
    handler.setFormatter(formatting(foreign_pre_chain=common, processors=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("planharden").setLevel(logging.INFO)
    structlog.configure(
        processors=[*common, formatting.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def _mask(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    return {key: masked(value) if isinstance(value, str) else value for key, value in event.items()}

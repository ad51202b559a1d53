"""Decides whether a stand-in raises.

ONNX proves less than the analysis does, and which faults it sees depends on each operator's own code. So
the analysis only screens: a model in which it finds nothing is accepted at once, and ONNX judges the rest.
"""

from dataclasses import dataclass

from .request import Options, Source

# Whether it is an error, its code and its message.
Finding = tuple[bool, str, str]

# ONNX raises for these even with neither flag.
_ALWAYS_CHECKED = {"missing-opset", "stale-initializer"}
# These are about sizes that ONNX does not follow.
_NEVER_CHECKED = {"pinned-axis", "only-empty-inputs", "conflicting-requirements"}
_MOST_MESSAGES = 10


@dataclass(slots=True)
class Strictness:
    check_type: bool
    strict_mode: bool
    data_prop: bool

    def judge(self, source: Source, findings: list[Finding], options: Options) -> None:
        if not findings:
            return
        from onnx.shape_inference import InferenceError

        is_strict = self.check_type or self.strict_mode
        if options.keys() - {"format", "freeze_initializers", "trust_declared"}:
            # The findings are about other sizes or rules than the file's, which ONNX cannot be told.
            if is_strict and (errors := [message for is_error, _, message in findings if is_error]):
                raise InferenceError("\n".join(errors))
            return
        suspects = [
            message
            for _, code, message in findings
            if code in _ALWAYS_CHECKED or (is_strict and code not in _NEVER_CHECKED)
        ]
        try:
            if suspects:
                self.ask_onnx(source)
        except InferenceError as error:
            notes = [f"shaped: {message}" for message in suspects[:_MOST_MESSAGES]]
            raise InferenceError("\n".join([str(error).rstrip(), *notes])) from None

    def ask_onnx(self, source: Source) -> None:
        from onnx.shape_inference import infer_shapes

        infer_shapes(source.read(), self.check_type, self.strict_mode, self.data_prop)

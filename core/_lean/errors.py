"""Expected failures. Each has a stable code and exit status, and a message that names the next step."""


class RecallError(Exception):
    code = "unexpected"
    exit_status = 1


class InvalidInput(RecallError):
    code = "invalid_input"
    exit_status = 2


class NotFound(RecallError):
    code = "not_found"
    exit_status = 3


class StorageFailed(RecallError):
    code = "storage_failed"
    exit_status = 4


class Precondition(RecallError):
    code = "precondition"
    exit_status = 5


class Cancelled(RecallError):
    code = "cancelled"
    exit_status = 6

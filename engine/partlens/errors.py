"""Errors whose message is written for the user. Anything else is a bug."""


class PartlensError(Exception):
    """Something the user can put right; the message says what."""


class InputError(PartlensError):
    """A file or an argument cannot be used."""


class ProjectError(PartlensError):
    """A project cannot be opened, read or written."""


class ConflictError(PartlensError):
    """Someone else changed the same thing first, so nothing was written."""


class ModelError(PartlensError):
    """A model is missing, damaged or cannot be trained."""


class Cancelled(PartlensError):
    """The user stopped a job."""

"""What can go wrong. Each message names the place and the cause."""


class Error(Exception):
    """Any failure in Muslin."""


class InputError(Error, ValueError):
    """A scene, a mesh, a name or an array is wrong."""


class DeviceError(Error):
    """There is no usable GPU adapter, or the device failed."""


class BlowUpError(Error):
    """A step left a position or a velocity that is not finite."""


class SceneWarning(UserWarning):
    """A scene was built, but something in it is probably not what was meant."""

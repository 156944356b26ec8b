from partlens.kinds.shapes import Shapes


class Photos(Shapes):
    def recognises(self, sources):  # type: ignore
        return False

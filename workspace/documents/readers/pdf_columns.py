"""The columns in which the figures of a PDF's table stand."""

from dataclasses import dataclass, field

from teamroom.workspace.documents.readers.pdf_lines import Line, Piece


@dataclass
class Column:
    left: float
    right: float
    pieces: list[Piece] = field(default_factory=list)

    @property
    def start(self) -> float:
        """Its left edge, currency signs included."""
        return min([self.left, *(each.sign for each in self.pieces if each.sign is not None)])

    @property
    def middle(self) -> float:
        return (self.start + self.right) / 2

    @property
    def has_figures(self) -> bool:
        return sum(each.is_number for each in self.pieces) * 2 >= len(self.pieces)


def columns_of(lines: list[Line]) -> list[Column]:
    """The columns to the right of the labels, from the lines that have figures."""
    later = [piece for line in lines for piece in line.pieces[1:]]
    figures = [piece for piece in later if piece.is_number]
    start = min((piece.left for piece in figures), default=0)
    firsts = [line.pieces[0] for line in lines]
    labels = [piece for piece in firsts if piece.right <= start and not piece.is_number]
    edge = max((piece.right for piece in labels), default=min(piece.right for piece in firsts))
    unlabelled = [piece for piece in firsts if piece.is_number and piece.left > edge]
    words = [piece for piece in later if not piece.is_number and piece.left > edge]
    columns = _overlapping([*figures, *unlabelled])
    within_one = [piece for piece in words if len(under(piece, columns)) < 2]
    return _with_strays_joined(_overlapping([*figures, *unlabelled, *within_one]), lines)


def under(piece: Piece, columns: list[Column]) -> list[int]:
    """The columns that a piece reaches into."""
    return [at for at, column in enumerate(columns) if piece.overlaps(column.left, column.right)]


def places(line: Line, columns: list[Column]) -> list[int]:
    """The cell of each piece of a line: 0 for the label, and 1 for the first column."""
    found = []
    for at, piece in enumerate(line.pieces):
        is_label = piece.right <= columns[0].left or (at == 0 and not piece.is_number and piece.left < columns[0].start)
        nearest = min(columns, key=lambda each: max(each.left - piece.middle, piece.middle - each.right))
        found.append(0 if is_label else 1 + columns.index(nearest))
    return found


def fits(line: Line, columns: list[Column]) -> bool:
    """Whether no piece of a line is in two columns, and no figure shares its cell."""
    placed = list(zip(line.pieces, cells := places(line, columns), strict=True))
    return not any(
        len(under(piece, columns)) > 1 or (piece.is_number and cells.count(cell) > 1) for piece, cell in placed if cell
    )


def _overlapping(pieces: list[Piece]) -> list[Column]:
    columns: list[Column] = []
    for piece in sorted(pieces, key=lambda each: each.left):
        if not columns or piece.left >= columns[-1].right:
            columns.append(Column(piece.left, piece.right))
        columns[-1].right = max(columns[-1].right, piece.right)
        columns[-1].pieces.append(piece)
    return columns


def _with_strays_joined(columns: list[Column], lines: list[Line]) -> list[Column]:
    """Join two columns that all but touch and share no line, as where a dash is set beside the digits above it."""
    joined: list[Column] = []
    for column in columns:
        last = joined[-1] if joined else None
        if last and column.left - last.right < 0.6 * lines[0].height:
            both = set(map(id, [*last.pieces, *column.pieces]))
            if all(sum(id(piece) in both for piece in line.pieces) < 2 for line in lines):
                joined[-1] = Column(last.left, column.right, [*last.pieces, *column.pieces])
                continue
        joined.append(column)
    return joined

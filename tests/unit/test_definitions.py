import pytest

from planharden.panel.repository_view.definitions import body_of, defined_by, enclosing


@pytest.mark.parametrize(
    "line",
    [
        "def save(self):",
        "    async def save(",
        "  def self.save",
        "class save(Base):",
        "func (s *Store) save(ctx context.Context) error {",
        "type save struct {",
        "export default async function save<T>(row: T) {",
        "export const save: Saver = (row) => {",
        "  const save = async (row: Row): Promise<void> => {",
        "  save(row: Row): void {",
        "  private async save(",
        "    public static List<Row> save(Row row) throws IOException {",
        "pub(crate) fn save(&self) -> Result<()> {",
        "save() {",
        "save = 3",
        'CREATE TABLE IF NOT EXISTS "save" (',
    ],
)
def test_a_definition_is_told_by_its_shape(line):
    assert defined_by(line) == "save"


@pytest.mark.parametrize(
    "line",
    [
        "    save(row)",
        "    return save(row) {",
        "  if (save(row)) {",
        "\tif save(row) {",
        "    rows = save(row)",
        "save == 3",
        "  it('saves', () => {",
        "# def save(self):",
    ],
)
def test_a_use_is_no_definition(line):
    assert defined_by(line) == ""


@pytest.mark.parametrize(
    "body",
    [
        ["@cached", "def save(", "    row,", "):", "    if row:", "", "        write(row)"],
        ["// Saves.", "func save(row Row) {", "\tif ok {", "", "\t\twrite(row)", "\t}", "}"],
        ["  # Saves.", "  def save(row)", "    write(row)", "  end"],
    ],
)
def test_a_definition_ends_where_its_indentation_does(body):
    lines = ["before()", "", *body, "", "after()"]
    assert [lines[index] for index in body_of(lines, 3)] == body
    assert enclosing(lines, next(n for n, line in enumerate(lines) if "write" in line)) == "save"
    assert enclosing(lines, len(lines) - 1) == ""

import pytest

from regold.errors import InputError
from regold.reporting.usage import read_usage


def read_counts(tmp_path, text, benchmarks=("nq",)):
    (tmp_path / "usage.csv").write_bytes(text.encode())
    return {name: usage.years for name, usage in read_usage(tmp_path / "usage.csv", benchmarks).items()}


@pytest.mark.parametrize(
    "text",
    [
        "year,citations\n2019,40\n2020,1250\n",
        '\ufeffCitations of NQ\r\n\r\nYear,Citations\r\n2020,"1,250"\r\n2019,40\r\nTotal,1290\r\n',
        "Year;Downloads\n2019;40,00\n2020;1.250\n2021;\n",
        "year,count\n2019.0,40.0\n2020.0,1 250\n",
        "benchmark,year,count\nNQ,2019,40\nnq,2020,1250\nboolq,2020,7\n",
        "name,year,count\nnq,2019,4.0E+01\nnq,2020,1250\nnq,2021,n/a\nTotal,,1290\n",
        "year,NQ,BoolQ\n2019,40,1\n2020,1250,2\n",
    ],
)
def test_counts_as_people_save_them(tmp_path, text):
    assert read_counts(tmp_path, text) == {"nq": {2019: 40, 2020: 1250}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("year,citations\n19,40\n", "row 2: '19' is not a year"),
        ("year,citations\n2019,1.2k\n", "row 2: '1.2k' is not a whole number"),
        ("year,citations\n2019,40.000\n", "may be 40 or 40000"),
        ("year,citations\n2019,1\n2019,2\n", "row 3: nq already has a count for 2019"),
        ("when,citations\n2019,1\n", "no `year` column"),
        ("year,stars\n2019,1\n", "no `citations`, `downloads` or `count` column"),
        ("benchmark,year,count\nboolq,2019,1\n", "has no count for nq"),
    ],
)
def test_an_unclear_file_gets_one_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_counts(tmp_path, text)


def test_counts_must_name_their_benchmark_when_there_are_two(tmp_path):
    with pytest.raises(InputError, match="add a `benchmark` column"):
        read_counts(tmp_path, "year,citations\n2019,1\n", ("nq", "boolq"))

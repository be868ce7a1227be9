"""Small tables as people type them. A slash stands for a line break."""

import pytest

from engine.core.notices import InputError
from tests.support import read_text

PEOPLE = "name=Ann Lee|Bob|Cy Young h=170|180|165 w=60|80|55"
MATRIX = "Column 1=1|3|5 Column 2=2|4|7"
POINTS = "x=1|3|5 y=2|4|7"


def read(text):
    return read_text(text.replace("/", "\n") + "\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name h w/Ann Lee 170 60/Bob 180 80/Cy Young 165 55", PEOPLE),
        ("name      h    w/-----  ---  --/Ann Lee   170  60/Bob       180  80/Cy Young  165  55", PEOPLE),
        ("name\t\th\tw/Ann Lee\t170\t60/Bob\t\t180\t80/Cy Young\t165\t55", PEOPLE),
        ("name,h,w/Ann Lee,170cm,60kg/Bob,180cm,80kg/Cy Young,165cm,55kg", PEOPLE),
        ("name,h,w/Ann Lee,170 cm,60 kg/Bob,180,80/Cy Young,165,55", PEOPLE),
        ("name,h,w/Ann Lee,170 ± 2,60/Bob,180 ± 1,80/Cy Young,165 ± 3,55", PEOPLE),
        ('"name,h,w"/"Ann Lee,170,60"/"Bob,180,80"/"Cy Young,165,55"', PEOPLE),
        ("name   h   w/Ann  170  60/Bob       80/Cy   165  55", "name=Ann|Bob|Cy h=170||165 w=60|80|55"),
        ("site a/Site 1 3.5/Site 2 1.5/Site 3 2", "site=Site 1|Site 2|Site 3 a=3.5|1.5|2"),
        ("name age city/Ann 31 New York/Bob 45 Rome", "name=Ann|Bob age=31|45 city=New York|Rome"),
        ("h (cm) w (kg)/170 60/180 80", "h (cm)=170|180 w (kg)=60|80"),
        ("Sepal length Sepal width/5 3/4 2", "Sepal length=5|4 Sepal width=3|2"),
        ("[[1, 2],/ [3, 4],/ [5, 7]]", MATRIX),
        ("array([[1, 2], [3, 4], [5, 7]])", MATRIX),
        ("A = [1 2; 3 4; 5 7]", MATRIX),
        ("1 2;/3 4;/5 7;", MATRIX),
        ("(1, 2)/(3, 4)/(5, 7)", MATRIX),
        ("Table 1/1,2/3,4/5,7", MATRIX),
        ("x,y/1,2/# a comment/3,4/5,7", POINTS),
        ("x y/1 2/# a comment here/3 4/5 7", POINTS),
        ("+---+---+/| x | y |/+---+---+/| 1 | 2 |/| 3 | 4 |/| 5 | 7 |/+---+---+", POINTS),
        ("x,y/1,2/3,4,checked/5,7", POINTS + " Column 3=|checked|"),
        ("n,a,b/Kim,2,3/Lee,3,4/Min,1,2", "n=Kim|Lee|Min a=2|3|1 b=3|4|2"),
        ("n,a/A,1/B,3/Min,1/Max,3", "n=A|B a=1|3"),
        ("a,b/1,2/x,3/4,5", "a=1||4 b=2|3|5"),
        ("a\tb/2.345\t1/1,5\t2/3.125\t4", "a=2.345|1.5|3.125 b=1|2|4"),
        ("a,b/99,99/70,72/75,78/72,71/78,74", "a=99|70|75|72|78 b=99|72|78|71|74"),
        ("a,b,c/-1,-1,-1/2,5,4/5,6,7/4,7,9/3,8,5", "a=-1|2|5|4|3 b=-1|5|6|7|8 c=-1|4|7|9|5"),
        (",ctrl,ctrl,drug/n,1h,2h,3h/A,1,2,3/B,2,3,5", "n=A|B 1h=1|2 2h=2|3 3h=3|5"),
        ("h,w/1.7m,60/180cm,80/165cm,55", "h=1.7m|180cm|165cm w=60|80|55"),
        ("dose,a/10mg,1/10mg,2/20mg,5/20mg,4", "dose=10mg|10mg|20mg|20mg a=1|2|5|4"),
        ("x y/1,2/3,4/5,7", POINTS),
        ("a\tb\tc/1\t\t3/4\t5/7\t\t9", "a=1|4|7 b=|5| c=3||9"),
        ("Week 2, group B//g,m,w/24,7,1/9,2,2", "g=24|9 m=7|2 w=1|2"),
        ("name    a  b/Al      1  2/Site 3     4/Cy      5  7", "name=Al|Site 3|Cy a=1||5 b=2|4|7"),
        ("Lab 3 data//1 2/3 4/5 7", MATRIX),
        ("x y/58,34 756/29,25 438/74,41 368", "x=58.34|29.25|74.41 y=756|438|368"),
        (
            "n  Test 1  b/Al Li  0,5  2/Bo  1,5  3/Site 3  2,5  1",
            "n=Al Li|Bo|Site 3 Test 1=0.5|1.5|2.5 b=2|3|1",
        ),
        ("n,a/B,5/Cy,1/Max,9//Source: me", "n=B|Cy|Max a=5|1|9"),
        ("x,y/1 2/3 4/5 7", POINTS),
        ("x,y/1,2*/3,4/5,7**", POINTS),
        ("x, y/1,5, 2,5/3,5, 4/5,25, 7,75", "x=1.5|3.5|5.25 y=2.5|4|7.75"),
        ("name, h, w/Ann Lee: 170, 60/Bob: 180, 80/Cy Young: 165, 55", PEOPLE),
        ("car,hp/911,379/308,130/500,101/Golf,147", "car=911|308|500|Golf hp=379|130|101|147"),
        ('a,b/"2,5","1.234"/"3,5",980', "a=2.5|3.5 b=1234|980"),
        ("'=x,a/'+,1/'-,2", "=x=+|- a=1|2"),
    ],
)
def test_a_typed_table_is_read_as_it_was_meant(text, expected):
    columns = read(text).columns
    assert " ".join(f"{column.name}={'|'.join(column.texts(slice(None)))}" for column in columns) == expected


def test_what_had_to_be_assumed_is_said():
    assert "(line 3)" in str(read("a b c/1 2 3/4 5/7 8 9/1 1 2").notices[0])
    skipped = read("name,a,b/Ann,absent,absent/Bob,2,3/Cy,4,5/Di,1,1").notices[0]
    assert "Ann absent" in str(skipped) and not skipped.routine


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,a,b/A,1,000,2/B,2,500,4/C,5,100,7", "3 names for 4 cells"),
        ("x,y/1,5,2,5/3,5,4,5/5,25,7,75", "decimal commas"),
        ("x,y/1.5,2.5/3,5,4,5/5.25,7.75", "Line 3 has 4 cells, not 2"),
    ],
)
def test_numbers_that_the_separator_cuts_in_two_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_typed_matrix_keeps_a_first_column_of_1_2_3():
    assert read("1,2,3,4/2,4,6,8/3,6,9,13").columns[0].guess.role == "variable"
    assert read(",a,b,c/1,2,3,4/2,4,6,8/3,6,9,13").columns[0].guess.role == "label"

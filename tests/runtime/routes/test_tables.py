import pytest

from wayhawk.wire.errors import Refused


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n1234.5,-20",
        "North (m);East (m)\n0;0\n-20;1234,5\n;\n",
        "sep=;\nGo east then north\n\nname;x_m;y_m\na;0;0\n# a note\nb;1.234,5;\u221220\n",
        'east,north,\n0,0,\n"1,234.5",-20,\n',
        'east,north\n"0,0","0,0"\n"1234,5","-20,0"\n',
        "\tx\ty\n0\t0\t0\n\tx\ty\n1\t1\u202f234,5\t-20\n",
        "# x y\n 0   0 \n1234.5 -20\n",
        "east_km, north_cm\n0.0, 0\n1.2345, -2000\n",
        "x;y\n1.000;20,5\n2234,5;0,5\n",
        "x;y\n1,000;20,5\n1235,5;0,5\n",
        "Easting,Northing\n465000,5249020\n466234.5,5249000\n",
    ],
)
def test_local_metres_as_people_write_them(read, text):
    assert read(text).points.ravel() == pytest.approx([0, 0, 1234.5, -20])


@pytest.mark.parametrize(
    "row",
    ["-33.51;-70.26", "-33,510;-70,260", "33.51 S;W70.26", "33°30'36\"S;70° 15.6' W", "-33.51°;-70.26°"],
)
def test_degrees_as_people_write_them(read, row):
    assert read(f"Lat (°);Lng\n{row}\n-33.5;-70.25\n").origin == pytest.approx((-33.51, -70.26))


@pytest.mark.parametrize(
    ("title", "altitude"),
    [
        ("alt", None),
        ("z", None),
        ("alt_rel", (10, "home")),
        ("Height AGL (ft)", (3.048, "terrain")),
        ("altitudeAMSL", (10, "sea_level")),
    ],
)
def test_an_altitude_is_used_only_with_its_reference(read, title, altitude):
    route = read(f"lat,lon,{title}\n47,8,10\n47.001,8,10\n")
    assert route.altitudes == [altitude] * 2
    assert any(title in entry for entry in route.skipped) == (altitude is None)


def test_fence_rows_stay_out_of_the_route(read):
    route = read("x,y,type,radius\n0,0,waypoint,\n5,5,exclusion,2\n10,0,waypoint,\n")
    assert route.length == 10
    assert [(fence.inclusion, fence.centre, fence.radius) for fence in route.fences] == [(False, (5, 5), 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("47.1,8.5\n47.2,8.5\n", "header line"),
        ("lat,lon\n47,1,8,5\n47,2,8,5\n", "line 2 has 4 cells"),
        ("x;y\n0;0\n1,234;5\n", "line 3: x is '1,234', which may be thousands or decimals"),
        ("X,Y\n8.5455,47.3977\n8.5460,47.3980\n", "look like degrees"),
        ("x,y\n0,0\n5,\n9,9\n", "line 3: y is missing"),
        ("x,y\n0,0\n5,nan\n", "line 3: y is 'nan'"),
        ("x,y\n0,0\n#REF!,4\n9,9\n", "line 3 begins '#REF!'"),
        ("x,y\n0,0\n1e308,0\n", "50 km"),
        ('x,y,note\n0,0,\n1,1,"open\n5,5,\n', "CSV"),
        ("lat,latitude,lon\n1,2,3\n", "mean the same"),
        ("lat,lon\n8.5 E,47 N\n", "not degrees N or S"),
        ("x,y\n3,4\n3,4\n", "two or more different points"),
        ("x,y,fence\n0,0,\n9,9,pond\n", "'keep in' or 'keep out'"),
    ],
)
def test_refusals(read, text, cause):
    with pytest.raises(Refused, match=cause):
        read(text)

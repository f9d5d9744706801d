<gpx><trkpt lat="50.1" lon='10.1'><ele>3</ele></trkpt><gml:posList cs=",">1 2 3 4</gml:posList></gpx>

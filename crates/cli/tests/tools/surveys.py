"""LAS files as a surveyor would have them."""

import laspy
import numpy as np
import pyproj

UTM = np.array([512_345.0, 5_412_345.0, 300.0])


def survey(street, version="1.4", point_format=7, crs=25832, metres_per_unit=1.0):
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.offsets, header.scales = UTM, [0.001] * 3
    header.add_crs(pyproj.CRS(crs))
    header.add_extra_dims([laspy.ExtraBytesParams("class", "u1"), laspy.ExtraBytesParams("stamp", "u8")])
    header.vlrs.append(laspy.VLR("surveyor", 7, "notes", b"kept"))
    las, random = laspy.LasData(header), np.random.default_rng(1)
    las.xyz = street[:, :3] / metres_per_unit + UTM
    las.intensity = street[:, 3] * 60_000
    for name, most in [("classification", 31), ("return_number", 5), ("red", 65_535), ("class", 255), ("stamp", 2**63)]:
        las[name] = random.integers(most, size=len(street))
    return las

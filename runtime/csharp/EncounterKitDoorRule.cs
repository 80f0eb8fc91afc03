// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>How near a point is to a door.</summary>
    public static class EncounterKitDoorRule
    {
        /// <summary>Metres past its radius, within which a body is at a door.</summary>
        public const double Reach = 0.4;

        const double OverAndUnder = 0.25; // metres by which a point may miss the door's height

        /// <summary>As seen from above. It is infinite on another storey.</summary>
        public static double Gap(EncounterKitDoorData door, EncounterKitVector point)
        {
            var offset = point - door.position;
            if (offset.y < -OverAndUnder || offset.y > door.height + OverAndUnder) return double.PositiveInfinity;
            double along = Math.Abs(offset.Cross(door.facing).y) - door.width / 2;
            double through = Math.Abs(offset.Dot(door.facing)) - door.thickness / 2;
            return new EncounterKitVector(Math.Max(along, 0), 0, Math.Max(through, 0)).Length;
        }
    }
}

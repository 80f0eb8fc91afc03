// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>The flight of a distraction.</summary>
    public static class EncounterKitThrowRule
    {
        const double Speed = 9, Pitch = 25 * EncounterKitVector.RadiansPerDegree;

        /// <summary>Where it is, so many seconds after it left the hand.</summary>
        public static EncounterKitVector Point(
            EncounterKitVector hand, EncounterKitVector facing, double seconds, double gravity)
        {
            var rise = new EncounterKitVector(0, (Speed * Math.Sin(Pitch) - gravity * seconds / 2) * seconds, 0);
            return hand + facing.Level.Normalized * (Speed * Math.Cos(Pitch) * seconds) + rise;
        }
    }
}

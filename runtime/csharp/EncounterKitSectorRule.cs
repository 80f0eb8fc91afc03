// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>Whether a point is in a guard's range and view. Walls are left to a ray cast.</summary>
    public static class EncounterKitSectorRule
    {
        const double Slack = 1e-6; // limits are inclusive, to within this share or these radians

        /// <summary>Concealment is that of the surface under the player.</summary>
        public static bool Contains(
            EncounterKitSectorRuleData sector, EncounterKitVector eye, EncounterKitVector facing,
            EncounterKitVector point, double concealment = 0)
        {
            var offset = point - eye;
            double distance = offset.Length, range = sector.radius * (1 - concealment);
            if (distance > range * (1 + Slack) || distance < sector.inner_radius * (1 - Slack)) return false;
            if (distance == 0) return true;
            double half = HalfOf(sector.angle) + Slack;
            if (sector.shape == "CONE") return facing.RadiansTo(offset) <= half;

            EncounterKitVector ground = offset.Level, heading = facing.Level;
            double rise = Math.Atan2(offset.y, ground.Length) - Math.Atan2(facing.y, heading.Length);
            double halfVertical = HalfOf(sector.vertical_angle);
            if (halfVertical < (Math.PI - Slack) / 2 && Math.Abs(rise) > halfVertical + Slack) return false;
            if (heading.Length == 0) heading = new EncounterKitVector(-1, 0, 0);
            // A point straight above or below the eye is at every bearing.
            return ground.Length <= Slack * distance || heading.RadiansTo(ground) <= half;
        }

        static double HalfOf(double degrees) => degrees * EncounterKitVector.RadiansPerDegree / 2;
    }
}

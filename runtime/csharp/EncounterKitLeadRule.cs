// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>When a straight shot meets a target that keeps its velocity.</summary>
    public static class EncounterKitLeadRule
    {
        /// <summary>
        /// Seconds to the earliest meeting, or infinity. The offset leads from the shooter to the
        /// target. The shot has already covered headStart, as from the muzzle of a barrel.
        /// </summary>
        public static double Time(
            EncounterKitVector offset, EncounterKitVector velocity, double speed, double headStart = 0)
        {
            // |offset + velocity t| = headStart + speed t, squared, is a t² + 2 b t + c = 0.
            double a = velocity.Dot(velocity) - speed * speed;
            double b = offset.Dot(velocity) - speed * headStart;
            double c = offset.Dot(offset) - headStart * headStart;
            if (c <= 0 && headStart >= 0) return 0;
            // This form of the roots stays exact when the two speeds are equal.
            double q = -(b + Math.Sqrt(b * b - a * c) * (b < 0 ? -1 : 1));
            return Math.Min(IfReal(q / a), IfReal(c / q));

            double IfReal(double root) =>
                root >= 0 && headStart + speed * root >= 0 ? root : double.PositiveInfinity;
        }

        /// <summary>From the shooter to where it should aim: at the target, if that outruns the shot.</summary>
        public static EncounterKitVector Aim(
            EncounterKitVector offset, EncounterKitVector velocity, double speed, double headStart = 0)
        {
            double seconds = Time(offset, velocity, speed, headStart);
            return double.IsInfinity(seconds) ? offset : offset + velocity * seconds;
        }
    }
}

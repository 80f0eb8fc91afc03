// SPDX-License-Identifier: MIT
using System;

namespace EncounterKit
{
    /// <summary>On Unity's axes: left-handed, with Y up.</summary>
    [Serializable]
    public struct EncounterKitVector
    {
        public float x, y, z;

        internal const double RadiansPerDegree = Math.PI / 180;

        public EncounterKitVector(double x, double y, double z)
        {
            this.x = (float)x;
            this.y = (float)y;
            this.z = (float)z;
        }

        public double Length => Math.Sqrt(Dot(this));

        /// <summary>Of length 1, or 0 for a vector that has none.</summary>
        public EncounterKitVector Normalized => Length > 0 ? this * (1 / Length) : this;

        /// <summary>Without its height.</summary>
        public EncounterKitVector Level => new EncounterKitVector(x, 0, z);

        public static EncounterKitVector operator +(EncounterKitVector a, EncounterKitVector b) =>
            new EncounterKitVector(a.x + b.x, a.y + b.y, a.z + b.z);

        public static EncounterKitVector operator -(EncounterKitVector a, EncounterKitVector b) =>
            new EncounterKitVector(a.x - b.x, a.y - b.y, a.z - b.z);

        public static EncounterKitVector operator *(EncounterKitVector a, double factor) =>
            new EncounterKitVector(a.x * factor, a.y * factor, a.z * factor);

        public double Dot(EncounterKitVector b) => (double)x * b.x + (double)y * b.y + (double)z * b.z;

        public EncounterKitVector Cross(EncounterKitVector b) => new EncounterKitVector(
            (double)y * b.z - (double)z * b.y,
            (double)z * b.x - (double)x * b.z,
            (double)x * b.y - (double)y * b.x);

        public EncounterKitVector Lerp(EncounterKitVector to, double share) =>
            this * (1 - share) + to * share;

        internal double RadiansTo(EncounterKitVector b) => Math.Atan2(Cross(b).Length, Dot(b));

        internal EncounterKitVector TurnedRight(double radians)
        {
            double cos = Math.Cos(radians), sin = Math.Sin(radians);
            return new EncounterKitVector(x * cos + z * sin, y, z * cos - x * sin);
        }
    }
}

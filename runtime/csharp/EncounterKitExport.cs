// SPDX-License-Identifier: MIT
// Generated from export.schema.json by csharp_data.py.
using System;

namespace EncounterKit
{
    /// <summary>Lengths and speeds are in the engine's units, and vectors on its world axes. Angles are degrees, but for Unreal 3's rotators. Times are seconds from the scene's first frame. A name that points at nothing is empty. Within a format_version, fields may be added but never change, so readers must ignore those that they do not know.</summary>
    [Serializable]
    public class EncounterKitExport
    {
        public string format;
        public int format_version;
        public string engine;
        public float units_per_metre;
        public EncounterKitVector up;
        public string scene;
        public float frame_rate;
        /// <summary>The frame at time 0.</summary>
        public int frame_start;
        /// <summary>The time of the last frame.</summary>
        public float duration;
        /// <summary>The time of the frame that was current, at which objects and sectors are given.</summary>
        public float pose_time;
        public EncounterKitExportPlayerData player;
        /// <summary>What has a role or a bake, is selected, or is named by a role. Sorted by name.</summary>
        public EncounterKitObjectData[] objects;
        public EncounterKitMotionData[] motions;
        public EncounterKitSpiralData[] spirals;
        public EncounterKitShotData[] missiles;
        public EncounterKitSectorData[] sectors;
        public EncounterKitPatrolData[] patrols;
        public EncounterKitChaserData[] chasers;
        public EncounterKitTurretData[] turrets;
        public EncounterKitShotData[] bullets;
        public EncounterKitProbeData[] probes;
        public EncounterKitFootprintData[] footprints;
        public EncounterKitSurfaceData[] surfaces;
        public EncounterKitCurveData[] curves;
        /// <summary>In order of time.</summary>
        public EncounterKitEventData[] events;
        public EncounterKitRulesData rules;
    }

    [Serializable]
    public class EncounterKitExportPlayerData
    {
        public string name;
        public float walk_speed;
        public float radius;
        public float height;
        public float crouch_height;
        /// <summary>Of the point that guards look at.</summary>
        public float sight_height;
    }

    [Serializable]
    public class EncounterKitQuaternionData
    {
        public float x;
        public float y;
        public float z;
        public float w;
    }

    /// <summary>Unreal only: degrees for UNREAL, and integers, 65536 to a turn, for UNREAL3.</summary>
    [Serializable]
    public class EncounterKitRotatorData
    {
        public float pitch;
        public float yaw;
        public float roll;
    }

    /// <summary>An object at pose_time, in the world. Its rotation is that of its own axes.</summary>
    [Serializable]
    public class EncounterKitObjectData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        /// <summary>Any of SPIRAL, SECTOR, PROBE, FLOOR, FOOTPRINT, PATROL, CHASER, TURRET, LINK, DOOR, KEY and SWITCH. More may come.</summary>
        public string[] roles;
        public EncounterKitVector position;
        public EncounterKitQuaternionData rotation;
        /// <summary>Unity and Godot only: degrees about x, y and z, as the inspector shows them.</summary>
        public EncounterKitVector euler;
        public EncounterKitRotatorData rotator;
        /// <summary>All negative for a mirrored object.</summary>
        public EncounterKitVector scale;
        /// <summary>Unit length: a guard's gaze, a camera's or light's direction, or else a model's front (Blender's -Y).</summary>
        public EncounterKitVector facing;
        /// <summary>Its custom properties that hold one number, unconverted.</summary>
        public EncounterKitObjectPropertiesData[] properties;
    }

    [Serializable]
    public class EncounterKitObjectPropertiesData
    {
        public string name;
        public float value;
    }

    /// <summary>A pose in the world. Interpolate linearly; the end keys hold. From key to key the quaternion keeps its sign, and the angles count on past half a turn.</summary>
    [Serializable]
    public class EncounterKitKeyData
    {
        public float time;
        public EncounterKitVector position;
        public EncounterKitQuaternionData rotation;
        /// <summary>Unity and Godot only: degrees about x, y and z, as the inspector shows them.</summary>
        public EncounterKitVector euler;
        public EncounterKitRotatorData rotator;
        /// <summary>In motions only.</summary>
        public EncounterKitVector scale;
    }

    /// <summary>An object that moves, on each frame but those in the middle of a hold.</summary>
    [Serializable]
    public class EncounterKitMotionData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public EncounterKitKeyData[] keys;
    }

    /// <summary>Early files of this format lack the settings, and the rules.</summary>
    [Serializable]
    public class EncounterKitSpiralData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public string launcher;
        public string target;
        public float radius;
        /// <summary>Positive winds clockwise as seen from the launcher.</summary>
        public float turns;
        /// <summary>From the right-hand side, clockwise.</summary>
        public float phase;
        /// <summary>The share of the way over which the radius opens.</summary>
        public float ramp;
        /// <summary>The share over which it closes.</summary>
        public float taper;
        public float arc_height;
        public float gravity;
        public string aim;
        /// <summary>Whether missiles leave along the launcher.</summary>
        public bool use_facing;
        /// <summary>On Blender's axes.</summary>
        public string launcher_axis;
        public string launcher_bone;
        /// <summary>How far above the launcher missiles leave.</summary>
        public float launch_height;
        public string target_bone;
        /// <summary>Missiles in a salvo.</summary>
        public int count;
        public int salvos;
        public string arrival;
        public float spread;
        public float fan_out;
        public float wander;
        public float radius_variation;
        public float turns_variation;
        public float timing_variation;
        public int seed;
        /// <summary>Whether flight_time or speed decides when missiles hit.</summary>
        public string timing;
        /// <summary>Along the path, spiral and all.</summary>
        public float speed;
        /// <summary>1 starts from rest, and -1 comes to rest.</summary>
        public float acceleration;
        public string pattern;
        public float burst_distance;
        public float burst_angle;
        public bool stop_at_walls;
        public bool avoid_level;
        public float clearance;
        public bool hit_surface;
        public float hit_spread;
        /// <summary>The share of missiles that miss.</summary>
        public float misses;
        public float miss_distance;
        public float miss_time;
        /// <summary>The projectile's nose, on Blender's axes.</summary>
        public string forward_axis;
        /// <summary>The length of the built-in rocket.</summary>
        public float size;
        public string roll;
        /// <summary>Turns a second.</summary>
        public float spin;
        public bool use_trails;
        /// <summary>The built-in projectile, trail and blast.</summary>
        public string look;
        public string trail_style;
        /// <summary>The share of the flight that a ribbon covers.</summary>
        public float trail_length;
        public float trail_width;
        /// <summary>How long smoke lasts.</summary>
        public float trail_life;
        public string impact;
        public float impact_size;
        /// <summary>Seconds between launches.</summary>
        public float stagger;
        /// <summary>Seconds between salvos.</summary>
        public float salvo_interval;
        public string trail_material;
        public string impact_collection;
        /// <summary>Of the first missile.</summary>
        public float launch_time;
        /// <summary>Of the first missile.</summary>
        public float flight_time;
        /// <summary>Linear.</summary>
        public EncounterKitColorData trail_color;
        /// <summary>Its curve as drawn, without variation.</summary>
        public EncounterKitVector[] points;
    }

    /// <summary>A baked missile or bullet, with the bake's own keys. It exists from launch_time to hit_time, which may lie outside 0 to duration.</summary>
    [Serializable]
    public class EncounterKitShotData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        /// <summary>Its spiral or turret.</summary>
        public string source;
        /// <summary>The object that a missile ends on. Empty for a bullet: see the HIT events.</summary>
        public string hit;
        public float launch_time;
        /// <summary>When it ends, on a hit or not.</summary>
        public float hit_time;
        public EncounterKitKeyData[] keys;
    }

    /// <summary>A guard's sector at pose_time.</summary>
    [Serializable]
    public class EncounterKitSectorData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        /// <summary>Whom it looks for.</summary>
        public string target;
        /// <summary>A fan measures bearing about the vertical. A cone measures the angle from facing in 3D.</summary>
        public string shape;
        public EncounterKitVector eye;
        /// <summary>Unit length.</summary>
        public EncounterKitVector facing;
        /// <summary>3D distance from the eye. All limits are inclusive.</summary>
        public float radius;
        /// <summary>Anything nearer is not seen.</summary>
        public float inner_radius;
        /// <summary>The full opening.</summary>
        public float angle;
        /// <summary>From facing to an edge, as Unreal's sight setting takes it.</summary>
        public float half_angle;
        /// <summary>A fan's full opening about the pitch of facing. 180 is no limit.</summary>
        public float vertical_angle;
        public float half_vertical_angle;
        /// <summary>Whether walls block it.</summary>
        public bool use_occlusion;
        /// <summary>Empty if it never changes.</summary>
        public EncounterKitSectorKeyData[] keys;
    }

    [Serializable]
    public class EncounterKitSectorKeyData
    {
        public float time;
        /// <summary>A fan measures bearing about the vertical. A cone measures the angle from facing in 3D.</summary>
        public string shape;
        public EncounterKitVector eye;
        /// <summary>Unit length.</summary>
        public EncounterKitVector facing;
        /// <summary>3D distance from the eye. All limits are inclusive.</summary>
        public float radius;
        /// <summary>Anything nearer is not seen.</summary>
        public float inner_radius;
        /// <summary>The full opening.</summary>
        public float angle;
        /// <summary>From facing to an edge, as Unreal's sight setting takes it.</summary>
        public float half_angle;
        /// <summary>A fan's full opening about the pitch of facing. 180 is no limit.</summary>
        public float vertical_angle;
        public float half_vertical_angle;
        /// <summary>Whether walls block it.</summary>
        public bool use_occlusion;
    }

    [Serializable]
    public class EncounterKitPatrolData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public float speed;
        /// <summary>A loop walks on from the last point to the first.</summary>
        public string mode;
        /// <summary>The share of its round that is walked at time 0.</summary>
        public float start;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public float turn_rate;
        /// <summary>Seconds at each stop.</summary>
        public float pause;
        /// <summary>POINTS stops at each waypoint.</summary>
        public string pause_at;
        /// <summary>The full angle over which it looks about while it stands.</summary>
        public float sweep_angle;
        /// <summary>Seconds, there and back.</summary>
        public float sweep_period;
        /// <summary>Whether it walks on the floor under the path.</summary>
        public bool follow_floor;
        /// <summary>The curve's control points.</summary>
        public EncounterKitVector[] waypoints;
        /// <summary>The curve as a polyline. Empty for a guard that stands.</summary>
        public EncounterKitVector[] points;
    }

    [Serializable]
    public class EncounterKitChaserData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public float speed;
        public float detect_radius;
        public float stop_distance;
        /// <summary>Counts as at least detect_radius.</summary>
        public float lose_radius;
        /// <summary>Seconds.</summary>
        public float memory;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public float turn_rate;
        /// <summary>Whether its speed is in proportion to the gap; speed is then that at 1 m.</summary>
        public bool use_easing;
        /// <summary>Whether it goes back once it gives up.</summary>
        public bool use_return;
    }

    [Serializable]
    public class EncounterKitTurretData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        /// <summary>Seconds.</summary>
        public float cooldown;
        public float bullet_speed;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public float turn_rate;
        /// <summary>Whether it aims where the player will be.</summary>
        public bool use_lead;
        /// <summary>From the eye to where a bullet appears.</summary>
        public float muzzle_distance;
        /// <summary>Seconds.</summary>
        public float lifetime;
        /// <summary>A bullet ends this far outside the box round the rules' extent and the turret's eye, along a ground axis.</summary>
        public float bounds;
    }

    /// <summary>name is the origin, and a and b are the objects at the tips.</summary>
    [Serializable]
    public class EncounterKitProbeData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public string a;
        public string b;
    }

    [Serializable]
    public class EncounterKitFootprintData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string name;
        public float radius;
    }

    [Serializable]
    public class EncounterKitSurfaceData
    {
        public string name;
        /// <summary>sRGB, 0 to 1.</summary>
        public EncounterKitSurfaceColorData color;
        /// <summary>In 1/s: dv/dt = -drag * v.</summary>
        public float drag;
        /// <summary>Of coplanar floors, the higher counts.</summary>
        public int priority;
        /// <summary>Faces with this material have the surface.</summary>
        public string material;
        /// <summary>What has it by tag or by collection.</summary>
        public string[] objects;
    }

    /// <summary>sRGB, 0 to 1.</summary>
    [Serializable]
    public class EncounterKitSurfaceColorData
    {
        public float r;
        public float g;
        public float b;
        public float a;
    }

    /// <summary>An animated custom property, on each frame but those in the middle of a hold. Values are unconverted: baked areas are square metres for every engine.</summary>
    [Serializable]
    public class EncounterKitCurveData
    {
        /// <summary>The object's name in Blender. A linked object's ends in ' [library]'.</summary>
        public string owner;
        public string property;
        public string interpolation;
        public float[] times;
        /// <summary>One for each time.</summary>
        public float[] values;
    }

    [Serializable]
    public class EncounterKitEventData
    {
        /// <summary>Such as SUSPICIOUS, ALERTED, SPOTTED, LOST, FIRED, HIT or CAUGHT, and of a mission TAKEN, ON, OFF, OPENED, REACHED, WON or FAILED. More may come.</summary>
        public string kind;
        public float time;
        /// <summary>Equal to time, but for a span.</summary>
        public float end_time;
        /// <summary>Who did it. Of a mission, the key, switch, door or stop; but for WON and FAILED the player.</summary>
        public string actor;
        /// <summary>To whom.</summary>
        public string other;
        /// <summary>The bake that found it, such as SIGHTINGS or SIMULATION.</summary>
        public string bake;
    }

    [Serializable]
    public class EncounterKitColorData
    {
        public float r;
        public float g;
        public float b;
        public float a;
    }

    /// <summary>All that a game needs to play the encounter; rules.md says how. Neither the selection nor the current frame changes it. An id names an entry of its objects, or is empty. Between keys, blend linearly; the last key holds.</summary>
    [Serializable]
    public class EncounterKitRulesData
    {
        /// <summary>Why the scenario could not be read, or empty. With a problem, only surfaces, stale_bakes and the player's settings are filled.</summary>
        public string problem;
        /// <summary>Of the simulation.</summary>
        public int steps_per_second;
        public float duration;
        /// <summary>The bakes that were out of date. They affect the recording, and the rules only where those follow a baked object.</summary>
        public EncounterKitStaleBakeData[] stale_bakes;
        /// <summary>Blockers, markers, what has a role or a text property, and what a role names. Sorted by name.</summary>
        public EncounterKitRuleObjectData[] objects;
        public EncounterKitBlockerData[] blockers;
        /// <summary>Guards, patrols, chasers and turrets.</summary>
        public EncounterKitActorData[] actors;
        public EncounterKitSpiralRuleData[] spirals;
        public EncounterKitSurfaceRuleData[] surfaces;
        public EncounterKitPlayerRuleData player;
        public EncounterKitExtentData extent;
        public EncounterKitLinkData[] links;
        /// <summary>The route's Start, or else the player.</summary>
        public EncounterKitMarkerData start;
        public EncounterKitMarkerData goal;
        /// <summary>To visit before the goal.</summary>
        public EncounterKitMarkerData[] stops;
        /// <summary>Whether the stops may be met out of their order.</summary>
        public bool any_order;
        /// <summary>What loses the mission. Each takes in the ones before it.</summary>
        public string lose_on;
        /// <summary>The keys and the switches.</summary>
        public EncounterKitItemData[] items;
        /// <summary>Of the stops, the goal and the items that move. One that only spins or bobs has none.</summary>
        public EncounterKitTravelData[] travels;
        public EncounterKitDoorData[] doors;
    }

    /// <summary>The box round the blockers at time 0, or zeros if there are none.</summary>
    [Serializable]
    public class EncounterKitExtentData
    {
        public EncounterKitVector low;
        public EncounterKitVector high;
    }

    [Serializable]
    public class EncounterKitStaleBakeData
    {
        /// <summary>An object's name, or the scene's.</summary>
        public string owner;
        /// <summary>Empty for the scene.</summary>
        public string owner_id;
        /// <summary>As clear_bake takes it.</summary>
        public string kind;
    }

    /// <summary>An object in the world at time 0. An actor is where it stands without its baked keys.</summary>
    [Serializable]
    public class EncounterKitRuleObjectData
    {
        /// <summary>Also the encounter_id in the extras of its node in the .glb.</summary>
        public string id;
        public string name;
        /// <summary>The parent need not be listed.</summary>
        public string parent_id;
        public EncounterKitVector position;
        public EncounterKitQuaternionData rotation;
        public EncounterKitVector scale;
        public EncounterKitTextPropertyData[] texts;
        /// <summary>Those that are not animated.</summary>
        public EncounterKitNumberPropertyData[] numbers;
    }

    [Serializable]
    public class EncounterKitTextPropertyData
    {
        public string name;
        public string value;
    }

    [Serializable]
    public class EncounterKitNumberPropertyData
    {
        public string name;
        public float value;
    }

    /// <summary>An object that is part of the level, with all that it instances.</summary>
    [Serializable]
    public class EncounterKitBlockerData
    {
        public string id;
        public string name;
        /// <summary>Glass stops bodies and shots, but not sight. A mixed one instances both.</summary>
        public string part;
        /// <summary>The door that it is a part of. It then blocks only while that is shut.</summary>
        public string door_id;
        /// <summary>That of each face whose material has no surface.</summary>
        public string surface;
        /// <summary>Every surface that a face of it has.</summary>
        public string[] face_surfaces;
        public bool moves;
        /// <summary>Whether it also changes shape, which keys cannot follow.</summary>
        public bool deforms;
        /// <summary>Empty unless it moves.</summary>
        public EncounterKitBlockerKeyData[] keys;
        public EncounterKitCycleData cycle;
    }

    /// <summary>How keys go on. Past start + period, take the time start + (time - start) modulo period. The keys reach that far, also past the duration.</summary>
    [Serializable]
    public class EncounterKitCycleData
    {
        /// <summary>The time from which they repeat, or hold.</summary>
        public float start;
        /// <summary>0 if they do not repeat, or take too long to. The last key then holds.</summary>
        public float period;
    }

    [Serializable]
    public class EncounterKitBlockerKeyData
    {
        public float time;
        public EncounterKitVector position;
        public EncounterKitQuaternionData rotation;
        public EncounterKitVector scale;
        /// <summary>False while its visibility is keyed off.</summary>
        public bool present;
    }

    [Serializable]
    public class EncounterKitSurfaceRuleData
    {
        public string name;
        /// <summary>In 1/s. A player walks at walk_speed / (1 + drag).</summary>
        public float drag;
        /// <summary>Of two floors in one plane, the higher counts.</summary>
        public int priority;
        /// <summary>Multiplies hearing_radius.</summary>
        public float noise;
        /// <summary>The share of a guard's range that it takes away.</summary>
        public float concealment;
        /// <summary>A face with this material has this surface.</summary>
        public string material;
    }

    /// <summary>Chasers walk with the player's body too.</summary>
    [Serializable]
    public class EncounterKitPlayerRuleData
    {
        public string id;
        public string name;
        /// <summary>Its feet at time 0, or the start's if there is no player.</summary>
        public EncounterKitVector position;
        public EncounterKitVector facing;
        public float walk_speed;
        public float crouch_speed;
        /// <summary>Of the point that guards look at. No higher than the player's model.</summary>
        public float sight_height;
        public float radius;
        public float height;
        public float crouch_height;
        public float step_height;
        public float max_slope;
        public float jump_height;
        public float max_drop;
        public float gravity;
    }

    [Serializable]
    public class EncounterKitMarkerData
    {
        public string id;
        public string name;
        /// <summary>Its feet.</summary>
        public EncounterKitVector position;
        /// <summary>With high, the box to touch. It reaches down to the floor.</summary>
        public EncounterKitVector low;
        public EncounterKitVector high;
    }

    /// <summary>A key or a switch.</summary>
    [Serializable]
    public class EncounterKitItemData
    {
        public string id;
        public string name;
        /// <summary>With high, the box to touch.</summary>
        public EncounterKitVector low;
        public EncounterKitVector high;
        public bool is_switch;
        /// <summary>For which a switch stays on. 0 is for ever.</summary>
        public float duration;
    }

    /// <summary>How the box of a stop, the goal or an item moves.</summary>
    [Serializable]
    public class EncounterKitTravelData
    {
        public string id;
        public string name;
        /// <summary>The actor that has it. After its keys, it is moved and turned as that is from its own animation.</summary>
        public string carrier_id;
        public EncounterKitTravelKeyData[] keys;
        public EncounterKitCycleData cycle;
    }

    [Serializable]
    public class EncounterKitTravelKeyData
    {
        public float time;
        /// <summary>From where it is at time 0.</summary>
        public EncounterKitVector shift;
    }

    /// <summary>The upright box round it when shut. What it blocks with are the blockers that have its id as door_id.</summary>
    [Serializable]
    public class EncounterKitDoorData
    {
        public string id;
        public string name;
        /// <summary>The middle of its underside.</summary>
        public EncounterKitVector position;
        /// <summary>The level way through it.</summary>
        public EncounterKitVector facing;
        public float width;
        public float thickness;
        public float height;
        public bool is_locked;
        /// <summary>The item that opens it. A locked door with none never opens.</summary>
        public string needs_id;
        /// <summary>From shut to open. No rule reads it. It is zero for a door that Blender cannot move.</summary>
        public EncounterKitVector slide;
    }

    /// <summary>A ladder, vent or teleporter.</summary>
    [Serializable]
    public class EncounterKitLinkData
    {
        public string id;
        public string name;
        public EncounterKitVector start;
        public EncounterKitVector end;
        public float duration;
        public bool one_way;
    }

    /// <summary>It always has all four roles. Those that are not enabled hold defaults.</summary>
    [Serializable]
    public class EncounterKitActorData
    {
        public string id;
        public string name;
        /// <summary>The actor that it is fixed to. It rides along unless it has legs or chases.</summary>
        public string carrier_id;
        public EncounterKitCycleData cycle;
        /// <summary>The moving blocker that carries its round or its post.</summary>
        public string deck_id;
        /// <summary>The item that leaves it blind and deaf while on.</summary>
        public string off_switch_id;
        /// <summary>False for a guard that only watches, and for something other than the player.</summary>
        public bool reacts;
        public EncounterKitActorTargetData target;
        /// <summary>Of its origin above its lowest point.</summary>
        public float origin_height;
        /// <summary>Of its origin above the floor while it chases.</summary>
        public float lift;
        /// <summary>Its body is an upright cylinder from its lowest point. 0 is none.</summary>
        public float body_radius;
        public float body_height;
        /// <summary>Its origin at time 0, before any role moves it.</summary>
        public EncounterKitVector position;
        public EncounterKitVector facing;
        /// <summary>Its own animation, without baked keys. Empty if it has none.</summary>
        public EncounterKitActorKeyData[] keys;
        public EncounterKitSectorRuleData sector;
        public EncounterKitPatrolRuleData patrol;
        public EncounterKitChaserRuleData chaser;
        public EncounterKitTurretRuleData turret;
    }

    /// <summary>What the actor watches, chases and shoots at, as an upright capsule. With an empty id, that is the player.</summary>
    [Serializable]
    public class EncounterKitActorTargetData
    {
        public string id;
        public string name;
        public float radius;
        public float height;
        public float sight_height;
        /// <summary>Of the object's origin above the capsule's lowest point.</summary>
        public float origin_height;
    }

    [Serializable]
    public class EncounterKitActorKeyData
    {
        public float time;
        public EncounterKitVector position;
        public EncounterKitVector facing;
    }

    /// <summary>In the world, where the actor's own animation has it. The fields are those of a sector.</summary>
    [Serializable]
    public class EncounterKitSectorRuleData
    {
        public bool enabled;
        public string shape;
        public EncounterKitVector eye;
        public EncounterKitVector facing;
        public float radius;
        public float inner_radius;
        public float angle;
        public float half_angle;
        public float vertical_angle;
        public float half_vertical_angle;
        public bool use_occlusion;
        /// <summary>Empty if nothing changes.</summary>
        public EncounterKitSectorKeyData[] keys;
        /// <summary>Seconds to spot a player at the edge of the range. 0 spots at once.</summary>
        public float notice_time;
        /// <summary>Seconds for a full meter to empty.</summary>
        public float forget_time;
        public float hearing_radius;
        public float alarm_radius;
        public string target_id;
    }

    [Serializable]
    public class EncounterKitPatrolRuleData
    {
        public bool enabled;
        public double speed;
        public bool loop;
        /// <summary>The share of its round that has passed at time 0.</summary>
        public double start;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public double turn_rate;
        public double pause;
        /// <summary>The full angle, while it stands.</summary>
        public double sweep_angle;
        public double sweep_period;
        public bool follow_floor;
        public bool use_navigation;
        /// <summary>One whole round as it is walked: on the floor, round walls, and back again. Empty without a path.</summary>
        public EncounterKitLegData[] legs;
    }

    [Serializable]
    public class EncounterKitLegData
    {
        /// <summary>Of its feet.</summary>
        public EncounterKitVector start;
        public EncounterKitVector end;
        /// <summary>Level.</summary>
        public EncounterKitVector facing;
        /// <summary>Along the path as drawn. The leg takes length / speed.</summary>
        public double length;
        /// <summary>Whether it then stands for pause seconds.</summary>
        public bool pauses;
    }

    /// <summary>Distances are on the ground.</summary>
    [Serializable]
    public class EncounterKitChaserRuleData
    {
        public bool enabled;
        /// <summary>With use_easing, the speed at a gap of 1 m.</summary>
        public float speed;
        public float detect_radius;
        public float stop_distance;
        /// <summary>Counts as at least detect_radius.</summary>
        public float lose_radius;
        public float memory;
        public bool use_easing;
        public bool use_return;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public float turn_rate;
    }

    [Serializable]
    public class EncounterKitTurretRuleData
    {
        public bool enabled;
        public float cooldown;
        public float bullet_speed;
        /// <summary>Degrees a second. 0 turns at once.</summary>
        public float turn_rate;
        public bool use_lead;
        public float muzzle_distance;
        public float lifetime;
        /// <summary>A bullet ends this far outside the box round the rules' extent and the turret's eye, along a ground axis.</summary>
        public float bounds;
    }

    [Serializable]
    public class EncounterKitSpiralRuleData
    {
        public string id;
        public string name;
        /// <summary>Missiles take them in turn.</summary>
        public string[] launcher_ids;
        /// <summary>Missiles take them in turn. Empty for a burst.</summary>
        public string[] target_ids;
        /// <summary>Empty for the built-in rocket.</summary>
        public string projectile_id;
        public string impact_object_id;
        /// <summary>The missiles, from 0, that do not fly because another spiral stands in.</summary>
        public int[] detached;
        public float radius;
        /// <summary>Positive winds clockwise as seen from the launcher.</summary>
        public float turns;
        /// <summary>From the right-hand side, clockwise.</summary>
        public float phase;
        /// <summary>The share of the way over which the radius opens.</summary>
        public float ramp;
        /// <summary>The share over which it closes.</summary>
        public float taper;
        public float arc_height;
        public float gravity;
        public string aim;
        /// <summary>Whether missiles leave along the launcher.</summary>
        public bool use_facing;
        /// <summary>On Blender's axes.</summary>
        public string launcher_axis;
        public string launcher_bone;
        /// <summary>How far above the launcher missiles leave.</summary>
        public float launch_height;
        public string target_bone;
        /// <summary>Missiles in a salvo.</summary>
        public int count;
        public int salvos;
        public string arrival;
        public float spread;
        public float fan_out;
        public float wander;
        public float radius_variation;
        public float turns_variation;
        public float timing_variation;
        public int seed;
        /// <summary>Whether flight_time or speed decides when missiles hit.</summary>
        public string timing;
        /// <summary>Along the path, spiral and all.</summary>
        public float speed;
        /// <summary>1 starts from rest, and -1 comes to rest.</summary>
        public float acceleration;
        public string pattern;
        public float burst_distance;
        public float burst_angle;
        public bool stop_at_walls;
        public bool avoid_level;
        public float clearance;
        public bool hit_surface;
        public float hit_spread;
        /// <summary>The share of missiles that miss.</summary>
        public float misses;
        public float miss_distance;
        public float miss_time;
        /// <summary>The projectile's nose, on Blender's axes.</summary>
        public string forward_axis;
        /// <summary>The length of the built-in rocket.</summary>
        public float size;
        public string roll;
        /// <summary>Turns a second.</summary>
        public float spin;
        public bool use_trails;
        /// <summary>The built-in projectile, trail and blast.</summary>
        public string look;
        public string trail_style;
        /// <summary>The share of the flight that a ribbon covers.</summary>
        public float trail_length;
        public float trail_width;
        /// <summary>How long smoke lasts.</summary>
        public float trail_life;
        public string impact;
        public float impact_size;
        /// <summary>Seconds between launches.</summary>
        public float stagger;
        /// <summary>Seconds between salvos.</summary>
        public float salvo_interval;
        public string trail_material;
        public string impact_collection;
        /// <summary>Of the first missile.</summary>
        public float launch_time;
        /// <summary>Of the first missile.</summary>
        public float flight_time;
        /// <summary>Linear.</summary>
        public EncounterKitColorData trail_color;
        /// <summary>The guide curve at launch, or empty.</summary>
        public EncounterKitVector[] guide;
        /// <summary>The curve at launch if it was edited by hand, or empty.</summary>
        public EncounterKitVector[] edited_path;
        /// <summary>One for each missile.</summary>
        public EncounterKitDrawData[] draws;
    }

    /// <summary>A missile's random numbers, from 0 to 1.</summary>
    [Serializable]
    public class EncounterKitDrawData
    {
        /// <summary>The missiles with the lowest miss.</summary>
        public float miss;
        public float radius;
        public float turns;
        public float launch;
        public float hit;
        /// <summary>Pace and phase of three waves to the right, then of three downwards.</summary>
        public float[] waves;
    }
}

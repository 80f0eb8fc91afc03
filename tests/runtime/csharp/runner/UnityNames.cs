// Only the signatures that the manual's example calls. Nothing here is run.
namespace UnityEngine;

public class MonoBehaviour { public string name; public Transform transform; }
public class TextAsset { public string text; }
public struct LayerMask;
public struct Vector3(float x, float y, float z) { public float x = x, y = y, z = z; }
public struct Quaternion { public static Quaternion LookRotation(Vector3 forward) => default; }
public static class JsonUtility { public static T FromJson<T>(string json) => default; }
public static class Time { public static float deltaTime; }
public static class Debug { public static void Log(object message) { } }
public static class Physics { public static bool Linecast(Vector3 from, Vector3 to, LayerMask mask) => false; }

public class Transform
{
    public Vector3 position;
    public void SetPositionAndRotation(Vector3 position, Quaternion rotation) { }
}
